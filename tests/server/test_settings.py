import json
import sys

SECRET = "sk-only-for-this-test"
MCP_SERVER = """
    from mcp.server.mcpserver import MCPServer

    server = MCPServer("sums")
    server.tool(name="double")(lambda n: 2 * n)
    server.run()
"""


def test_a_model_is_added_with_its_key_chosen_and_tried(studio, model, write):
    write("plait: 1\nnodes: {ask: {type: input}, a: {type: agent}}")
    live = studio.live(flow="flow.yaml")
    live.next("flow")
    entry = {"base_url": model.url, "model_id": "m", "api_key": "credential:mine"}
    answers = [studio.post("models/save", 422, name="b", entry=entry | {"api_key": SECRET})]
    studio.post("models/save", name="b", entry=entry)
    studio.post("models/star", name="b", starred=True)
    studio.post("models/default", name="b")
    while "mine" not in json.dumps(live.next("flow")["view"]["errors"]):
        pass
    answers += [studio.post("credentials/save", name="mine", secret=SECRET)]
    view = live.next("flow")["view"]
    assert (view["errors"], view["nodes"][1]["model"]["name"]) == ([], "b")
    model.script("Hello")
    assert studio.post("models/test", name="b")["text"] == "Hello"
    assert model.requests[0].headers["Authorization"] == f"Bearer {SECRET}"
    first = studio.get("models")["models"][0]
    assert (first["name"], first["is_default"], first["is_starred"]) == ("b", True, True)
    answers += map(studio.get, ("models", "models/custom", "providers", "credentials"))
    assert SECRET not in json.dumps(answers)
    studio.post("models/remove", name="b")
    studio.post("credentials/remove", name="mine")
    assert [each["name"] for each in studio.get("models/custom")] == ["scripted"]
    assert studio.get("credentials") == []


def test_an_mcp_server_is_added_tried_and_removed(studio, write):
    script = write(MCP_SERVER, "server.py").resolve()
    server = {"command": sys.executable, "args": [str(script)], "env": {"TOKEN": SECRET}}
    saved = studio.post("mcp/save", name="sums", server=server)
    assert studio.get("mcp") == [saved]
    assert SECRET not in json.dumps(saved)
    assert [tool["name"] for tool in studio.post("mcp/test", name="sums")["tools"]] == ["double"]
    studio.post("mcp/remove", name="sums")
    assert studio.get("mcp") == []
