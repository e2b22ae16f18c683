"""Requests made from the OpenAPI description, valid and not."""

import subprocess
import sys

from support.serving import KEY


def test_no_request_gets_a_500_or_an_undescribed_answer(server, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json", "--url", server.url]
    command += ["--checks", checks, "--phases", "examples,fuzzing", "--max-examples", "10", "--seed", "1"]
    command += [
        "--header",
        f"Authorization: Bearer {KEY}",
        "--request-timeout",
        "120",
        "--suppress-health-check",
        "all",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert server.metric('termweave_requests_total{route="POST /v2/translate",status="200"}') > 0
