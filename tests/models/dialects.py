"""The ways that servers stream the same two calls: f(n=1) and f(n=2)."""

from tests.models.wire import chunk


def piece(index=None, id=None, name=None, arguments=None):
    function = {"name": name, "arguments": arguments}
    return chunk(tool_calls=[{"index": index, "id": id, "function": function}])


ONE, TWO = '{"n": 1}', '{"n": 2}'
DIALECTS = {
    "no index": [
        piece(None, "a", "f", '{"n"'),
        piece(arguments=": 1}"),
        piece(None, "b", "f", TWO),
    ],
    "no index or id": [piece(name="f", arguments=ONE), piece(name="f", arguments=TWO)],
    "from 1": [piece(1, "a", "f"), piece(2, "b", "f", TWO), piece(1, arguments=ONE)],
    "always 0": [piece(0, "a", "f", ONE), piece(0, "b", "f", TWO)],
    "one id for all": [piece(0, "a", "f", ONE), piece(1, "a", "f", TWO)],
    "name repeated": [
        piece(0, "a", "f", '{"n"'),
        piece(0, "a", "f", ": 1}"),
        piece(1, "b", "f", TWO),
    ],
    "new id each time": [
        piece(0, "a", "f", '{"n"'),
        piece(0, "b", "f", ": 1}"),
        piece(1, "c", "f", TWO),
    ],
    "sent again": [piece(0, "a", "f", ONE), piece(0, "a", "f", ONE), piece(1, "b", "f", TWO)],
    "interleaved by id": [
        piece(None, "a", "f", '{"n"'),
        piece(None, "b", "f", TWO),
        piece(None, "a", None, ": 1}"),
    ],
    "objects": [piece(0, "a", "f", {"n": 1}), piece(1, "b", "f", {"n": 2})],
}
