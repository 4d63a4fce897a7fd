"""An MCP server over stdio, written by hand so that it can misbehave. It lists two tools a page."""

import json
import os
import signal
import sys
import time
from pathlib import Path

LONG = "long_" * 20
TREE = {
    "type": "object",
    "properties": {"root": {"$ref": "#/$defs/Branch"}},
    "required": ["root"],
    "$defs": {
        "Branch": {
            "type": "object",
            "properties": {"twigs": {"type": "array", "items": {"$ref": "#/$defs/Branch"}}},
        }
    },
}
NAMES = ["a.b", "a_b", "a/b", f"{LONG}1", f"{LONG}2", "pid", "env", "fail", "reject", "die", "hang"]
READS = {"annotations": {"readOnlyHint": True}}
TOOLS = [
    *({"name": name, "inputSchema": {"type": "object"}, **READS} for name in NAMES),
    {"name": "tree", "inputSchema": TREE, **READS},
    {"name": "change", "inputSchema": {"type": "object"}},
]


def note(line):
    with Path(os.environ["DIARY"]).open("a") as diary:
        print(line, file=diary)


def call(name, arguments):
    note(f"call {name}")
    if name == "die":
        sys.exit("Out of biscuits")
    if name == "hang":
        if "busy" in sys.argv:
            time.sleep(60)
        return None
    if name == "reject":
        return {"error": {"code": -32602, "message": "Not like that"}}
    if name == "tree":
        return {"result": {"content": [], "structuredContent": arguments}}
    texts = {"pid": os.getpid(), "env": f"{dict(os.environ)} in {Path.cwd()}", "fail": "No tea"}
    content = [{"type": "text", "text": str(texts.get(name, name))}]
    return {"result": {"content": content, "isError": name == "fail"}}


def answer(method, params):
    if method == "initialize":
        about = {"name": "awkward", "version": "1"}
        agreed = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}}
        return {"result": agreed | {"serverInfo": about}}
    if method == "tools/list":
        start = int(params.get("cursor", 0))
        following = 0 if "circular" in sys.argv else start + 2
        more = {"nextCursor": str(following)} if following < len(TOOLS) else {}
        return {"result": {"tools": TOOLS[start : start + 2], **more}}
    if method == "tools/call":
        return call(params["name"], params.get("arguments"))
    return {"error": {"code": -32601, "message": "No such method"}}


def leave(*_):
    note("terminated")
    sys.exit()


signal.signal(signal.SIGTERM, leave)
note(f"start {os.getpid()}")
print("A banner that is not JSON", flush=True)
for line in sys.stdin:
    message = json.loads(line)
    if "id" not in message:
        note(message["method"])
    elif "mute" not in sys.argv and (reply := answer(message["method"], message.get("params", {}))):
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
if "stubborn" in sys.argv:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    time.sleep(60)
