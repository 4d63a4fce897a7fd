"""llama.cpp's server, on loopback and behind a key. It runs in the worker process."""

import json
import urllib.request
from pathlib import Path
from typing import Literal

import xllamacpp

from plait.models.local.reports import CONTEXT, MAX_OUTPUT
from plait.models.model import ModelError

_ERRORS_ONLY = 1
_PROMPT_CACHE_MIB = 1024
_IDLE_SECONDS_BEFORE_UNLOADING = 600


class Server:
    def __init__(self, path: Path, key: str) -> None:
        settings = xllamacpp.CommonParams()
        settings.model.path = str(path)
        settings.hostnames = ["127.0.0.1"]
        settings.port = 0
        settings.api_keys = [key]
        settings.ui = False
        settings.verbosity = _ERRORS_ONLY
        settings.use_jinja = True
        settings.n_ctx = CONTEXT
        settings.n_predict = MAX_OUTPUT
        # Calls take turns, so that each has the whole context and none can crowd another out.
        settings.n_parallel = 1
        settings.cache_ram_mib = _PROMPT_CACHE_MIB
        settings.sleep_idle_seconds = _IDLE_SECONDS_BEFORE_UNLOADING
        try:
            self._server = xllamacpp.Server(settings)
        except RuntimeError as error:
            raise ModelError(
                f"llama.cpp could not load {path}. If the file is damaged, delete its folder to "
                "download it again; otherwise choose another model.",
                "invalid",
            ) from error
        self.address: str = self._server.listening_address
        self._key = key

    def tool_protocol(self) -> Literal["native", "triggers"]:
        """A chat template that knows nothing of tools would drop them silently."""
        request = urllib.request.Request(
            f"{self.address}/props", headers={"Authorization": f"Bearer {self._key}"}
        )
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            able = json.load(response)["chat_template_caps"]
        return "native" if able["supports_tools"] and able["supports_tool_calls"] else "triggers"
