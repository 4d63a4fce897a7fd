import json
import subprocess
import sys
from pathlib import Path

from tests.serve.conftest import ECHO


def test_schemathesis_finds_no_server_error_and_no_undescribed_answer(serve):
    server = serve(echo=ECHO.replace("type: input", "type: input, message: Hello"))
    boss = server.account("boss", approver=True)
    # Made-up names would stop nearly every request at a 404.
    known = f'[parameters]\n"path.flow" = "echo"\n"path.run" = "{boss.start("echo")}"\n'
    Path("schemathesis.toml").write_text(known)
    document = boss.get("/openapi.json")
    for path in ("/api/runs", "/api/links"):
        body = document["paths"][path]["post"]["requestBody"]["content"]["application/json"]
        body["schema"]["properties"]["flow"] = {"enum": ["echo"]}
        if "timezone" in body["schema"]["properties"]:
            body["schema"]["properties"]["timezone"] = {"enum": ["UTC", "Asia/Tokyo", "../x"]}
    Path("openapi.json").write_text(json.dumps(document))
    checks = "not_a_server_error,response_schema_conformance,content_type_conformance"
    done = subprocess.run(
        [
            *(Path(sys.executable).with_name("schemathesis"), "run", "openapi.json"),
            *("--url", server.url),
            *("--header", f"Authorization: Bearer {boss.key}", "--checks", checks),
            *("--phases", "coverage,fuzzing", "--max-examples", "15", "--seed", "1"),
        ],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    statuses = [line["status"] for line in server.logged("request")]
    assert statuses.count(200) > 50 and len(server.logged("run_end")) > 3
