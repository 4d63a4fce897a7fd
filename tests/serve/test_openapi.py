import subprocess
import sys
from pathlib import Path

from tests.serve.conftest import ECHO


def test_schemathesis_finds_no_server_error_and_no_undescribed_answer(serve):
    server = serve(echo=ECHO)
    boss = server.account("boss", approver=True)
    Path("schemathesis.toml").write_text(
        f'[parameters]\n"path.flow" = "echo"\n"body.flow" = "echo"\n'
        f'"path.run" = "{boss.start("echo")}"\n'
    )
    checks = "not_a_server_error,response_schema_conformance,content_type_conformance"
    done = subprocess.run(
        [
            *(Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"),
            *("--header", f"Authorization: Bearer {boss.key}", "--checks", checks),
            *("--phases", "coverage,fuzzing", "--max-examples", "15", "--seed", "1"),
        ],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    statuses = [line["status"] for line in server.logged("request")]
    assert statuses.count(200) > 50 and len(server.logged("run_end")) > 3
