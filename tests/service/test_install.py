"""The package, installed away from the checkout, migrates and runs its jobs."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import httpx
import pytest

from tests.servers import Api, find_tool

ROOT = Path(__file__).parents[2]
SHIPPED = ["migrations", "service", "stats_engine", "worker", "pyproject.toml", "README.md"]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of the working tree, so that changes count before they are committed."""
    folder, git = tmp_path_factory.mktemp("source"), find_tool("git")
    for name in [*SHIPPED, ".gitignore"]:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, folder / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.test"]
    for arguments in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Test"]):
        run(git, *arguments, cwd=folder)
    return folder


def install(requirement, folder):
    """Into a new environment, which borrows this one's libraries but not its leanpick."""
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/python*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    python = folder / "bin" / "python"
    flags = [
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
        "--ignore-installed",
        "--no-compile",
    ]
    run(python, "-m", "pip", "install", *flags, requirement, cwd=folder)
    assert run(python, "-c", "import worker; print(worker.__file__)", cwd=folder).startswith(
        str(folder)
    )
    return folder / "bin" / "leanpick"


def test_from_a_wheel_it_serves(source, tmp_path, examples):
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, source)
    (wheel,) = tmp_path.glob("*.whl")
    api = Api(tmp_path, database_url=f"sqlite:///{tmp_path}/new/jobs.db")
    api.command[0] = install(wheel, tmp_path / "environment")
    with api, httpx.Client(base_url=api.url, trust_env=False, timeout=60) as client:
        for name, query in [("errors", "compare?better=lower"), ("curve", "fit?target=response")]:
            table = (examples / f"{name}.csv").read_bytes()
            job = client.post(f"/v1/jobs/{query}&wait=60", content=table).raise_for_status().json()
        for path in (job["links"]["report.html"], "/", "/docs"):
            assert "<html" in client.get(path).raise_for_status().text


def test_from_a_git_url_it_migrates_and_computes(source, tmp_path, examples):
    command = install(f"git+{source.as_uri()}", tmp_path / "environment")
    home = {"HOME": str(tmp_path)}
    run(command, "migrate", cwd=tmp_path, env=home)
    (database,) = tmp_path.rglob("leanpick/jobs.db")
    assert database.stat().st_mode & 0o077 == 0
    for job in (
        ["compare", "errors.csv", "--better", "lower"],
        ["fit", "curve.csv", "--target", "response"],
    ):
        result = json.loads(run(command, *job, "--format", "json", cwd=examples, env=home))
        assert result["verdict"]["selected"]
