"""The container files. No Docker engine is needed: their commands run natively."""

import json
import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests import servers
from tests.service.samples import compare

ROOT = Path(__file__).parents[2]
SECRETS = {"LEANPICK_API_KEYS": "ada:secret-of-ada", "POSTGRES_PASSWORD": "p@ss/word"}


def compose_config(secrets):
    command = [servers.find_tool("docker-compose"), "--env-file", "/dev/null", "config"]
    return subprocess.run(
        [*command, "--format", "json"], cwd=ROOT, env=secrets, capture_output=True, text=True
    )


def instruction(name):
    """The arguments of the Dockerfile's last such instruction, in its JSON form."""
    text = (ROOT / "Dockerfile").read_text().replace("\\\n", "")
    return json.loads(re.findall(rf"^{name} [^\[\n]*(\[.*\])$", text, re.M)[-1])


@pytest.mark.parametrize("absent", SECRETS)
def test_compose_has_no_default_secret(absent):
    run = compose_config({name: value for name, value in SECRETS.items() if name != absent})
    assert run.returncode != 0
    assert absent in run.stderr


def test_the_services_commands_make_a_working_deployment(postgres):
    services = json.loads(compose_config(SECRETS).stdout)["services"]
    assert instruction("ENTRYPOINT") == ["leanpick"]
    assert instruction("CMD") == services["api"]["command"]
    published = [port["host_ip"] for each in services.values() for port in each.get("ports", [])]
    assert published == ["127.0.0.1"]

    with servers.scratch_folder() as folder, servers.Redis(folder) as redis:
        api, worker = servers.Api(folder), servers.Worker(folder)
        here = {
            "postgresql://leanpick@postgres:5432/leanpick": postgres.new_database(),
            "redis://redis:6379/0": redis.url,
            "0.0.0.0": "127.0.0.1",
            "8000": str(api.port),
        }

        def natively(name):
            command = [servers.LEANPICK, *(here.get(w, w) for w in services[name]["command"])]
            variables = {key: here.get(v, v) for key, v in services[name]["environment"].items()}
            return command, servers.environment(cores=1, short_slots=1) | variables

        command, environment = natively("migrate")
        subprocess.run(command, env=environment, check=True)
        api.command, api.options["env"] = natively("api")
        worker.command, worker.options["env"] = natively("worker")
        probe = [sys.executable, *instruction("HEALTHCHECK")[1:]]
        probe[-1] = probe[-1].replace(":8000/", f":{api.port}/")
        assert subprocess.run(probe, capture_output=True).returncode == 1

        with worker, api, httpx.Client(base_url=api.url, trust_env=False, timeout=60) as client:
            subprocess.run(probe, check=True)
            assert compare(client).status_code == 401
            assert compare(client, {"Authorization": "Bearer secret-of-ada"}).status_code == 200
