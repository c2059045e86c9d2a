"""Schemathesis finds no crash, and no reply outside the schema."""

import subprocess
import sys
from pathlib import Path

from stats_engine.jobs import OPTIONS
from tests.service.samples import compare, curve, post

CHECKS = "not_a_server_error,status_code_conformance"
CHECKS += ",content_type_conformance,response_schema_conformance"


def test_the_schema_has_every_option_and_every_result(embedded_site):
    schema = embedded_site.client.get("/openapi.json").json()
    for kind, model in OPTIONS.items():
        operation = schema["paths"][f"/v1/jobs/{kind}"]["post"]
        body = operation["requestBody"]["content"]["application/json"]["schema"]["properties"]
        assert {parameter["name"] for parameter in operation["parameters"]} > {*model.model_fields}
        assert body.keys() > model.model_fields.keys()
        assert operation["security"] == [{"key": []}]
    assert schema["components"]["schemas"].keys() > {
        "RepeatedMeasuresResult",
        "BicResult",
        "GateResult",
    }


def test_generated_requests_get_declared_replies(site, tmp_path):
    # Generated tables never make a result, so real jobs stand in for some of the generated ids.
    headers = {"Authorization": "Bearer secret-of-bob"}
    jobs = [
        compare(site.client, headers),
        post(site.client, "fit", curve(), headers, target="y", wait=60),
    ]
    (tmp_path / "schemathesis.toml").write_text(f"""
        dictionaries.jobs.values = {[job.json()["id"] for job in jobs]}
        [[operations]]
        exclude-name-regex = "^DELETE|html$"  # The page takes long to draw.
        parameters."path.id" = {{ dictionary = "jobs", probability = 0.5 }}
    """)
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{site.url}/openapi.json"]
    command += ["--checks", CHECKS, "--phases", "fuzzing", "--max-examples", "8", "--seed", "1"]
    command += ["--header", "Authorization: Bearer secret-of-bob", "--suppress-health-check", "all"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout[-6000:] + run.stderr
