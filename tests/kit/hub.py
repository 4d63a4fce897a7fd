"""A stand-in for the Hugging Face hub on loopback, and a tiny real model for it to serve."""

import contextlib
import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from gguf.vocab import bytes_to_unicode

_WIDTH = 64
PLAIN_TEMPLATE = "{% for message in messages %}{{ message.content }}\n{% endfor %}"


def tiny_llama(template=PLAIN_TEMPLATE, **config):
    """The files of a model that answers anything with an endless run of the letter a."""
    tokens = [*bytes_to_unicode().values(), "xy", "<end>"]
    head = np.zeros((len(tokens), _WIDTH), "<f4")
    head[tokens.index("a")] = 1
    square, row = np.zeros((_WIDTH, _WIDTH), "<f4"), np.ones(_WIDTH, "<f4")
    tensors = {
        "model.embed_tokens": np.ones_like(head),
        "model.norm": row,
        "lm_head": head,
        "model.layers.0.input_layernorm": row,
        "model.layers.0.post_attention_layernorm": row,
        **{f"model.layers.0.self_attn.{name}_proj": square for name in "qkvo"},
        **{f"model.layers.0.mlp.{name}_proj": square for name in ("gate", "up", "down")},
    }
    described = {
        "config.json": {
            "model_type": "llama",
            "vocab_size": len(tokens),
            "hidden_size": _WIDTH,
            "intermediate_size": _WIDTH,
            "num_hidden_layers": 1,
            "num_attention_heads": 1,
            "max_position_embeddings": 8192,
            "rms_norm_eps": 1e-5,
            "eos_token_id": len(tokens) - 1,
            **config,
        },
        "tokenizer.json": {
            "pre_tokenizer": {"type": "ByteLevel"},
            "added_tokens": [{"id": len(tokens) - 1, "content": "<end>", "special": True}],
            "model": {
                "type": "BPE",
                "vocab": {token: index for index, token in enumerate(tokens)},
                "merges": ["x y"],
            },
        },
        "tokenizer_config.json": {"chat_template": template},
    }
    files = {name: json.dumps(content).encode() for name, content in described.items()}
    return files | {"model.safetensors": _safetensors(tensors)}


def _safetensors(tensors):
    header, data = {}, b""
    for name, values in tensors.items():
        span = [len(data), len(data) + values.nbytes]
        header[f"{name}.weight"] = {"dtype": "F32", "shape": values.shape, "data_offsets": span}
        data += values.tobytes()
    encoded = json.dumps(header).encode()
    return len(encoded).to_bytes(8, "little") + encoded + data


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos = {}  # A repository's files by name, or the status that it answers with.
        self.commit = "1" * 40
        self.requests = []
        self.downloads = []  # The file and the first byte of each.
        self.send = lambda body, write: write(body)  # Replace it to spoil downloads.
        self.honours_ranges = True
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append(self.path)
        route = r"(?:/api/models)?/([^/]+/[^/?]+)(?:/resolve/\w+/(.+))?"
        repo, name = re.match(route, self.path).groups()
        files = hub.repos.get(repo, 404)
        if isinstance(files, int):
            return self.send_error(files)
        listing = {"id": repo, "sha": hub.commit, "siblings": [{"rfilename": f} for f in files]}
        body = files[name] if name else json.dumps(listing).encode()
        wanted = hub.honours_ranges and re.search(r"\d+", self.headers.get("Range", ""))
        start = int(wanted[0]) if wanted else 0
        self.send_response(206 if wanted else 200)
        self.send_header("Content-Length", len(body) - start)
        self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
        self.send_header("X-Repo-Commit", hub.commit)
        self.end_headers()
        if not name:
            self.wfile.write(body)
        elif self.command == "GET":
            hub.downloads.append((name, start))
            with contextlib.suppress(ConnectionError):
                hub.send(body[start:], self.wfile.write)
        return None

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass
