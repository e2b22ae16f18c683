"""Requests made from the OpenAPI description, valid and not."""

import os
import subprocess
import sys

from support.serving import KEY

# The run is short, and would spend much of its time collecting garbage.
SCHEMATHESIS = "import gc; gc.disable(); from schemathesis.cli import schemathesis; schemathesis()"
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_no_request_gets_a_500_or_an_undescribed_answer(server, tmp_path, pytestconfig):
    command = [sys.executable, "-c", SCHEMATHESIS, "run", f"{server.url}/openapi.json", "--url", server.url]
    command += ["--checks", CHECKS, "--phases", "examples,fuzzing", "--max-examples", "10", "--seed", "1"]
    command += ["--header", f"Authorization: Bearer {KEY}", "--request-timeout", "120"]
    command += ["--suppress-health-check", "all", "--generation-database", "none"]
    # There, the other tests leave their tables of Unicode, which take seconds to build.
    environment = os.environ | {"HYPOTHESIS_STORAGE_DIRECTORY": str(pytestconfig.rootpath / ".hypothesis")}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert server.metric('termweave_requests_total{route="POST /v2/translate",status="200"}') > 0
