"""Names the paced model's scripts in the scratch `$PLAIT_HOME` that the harness made."""

import json
import os
from pathlib import Path

from bench.drivers.workloads import BASE_URL

_models: dict[str, dict[str, str]] = {}


def add_model(script: str) -> str:
    """Returns the name that a flow calls it by."""
    _models[script] = {"api": "openai-chat", "base_url": BASE_URL, "model_id": script}
    Path(os.environ["PLAIT_HOME"], "models.yaml").write_text(json.dumps({"models": _models}))
    return script
