"""One run of a flow file from Python, in a process that has run it before."""

import json
import sys
import time

import plait

if __name__ == "__main__":
    plait.load(sys.argv[1]).run()
    began = time.perf_counter()
    result = plait.load(sys.argv[1]).run()
    assert result.status == "done", result.error
    print(json.dumps({"seconds": time.perf_counter() - began}))
