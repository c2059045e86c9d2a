"""Run every `sh` and `python` block of the README and the docs, page by page and in order."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import ROOT
from tests.servers import embedded, environment, find_tool

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# Without this, curl exits with 0 on an HTTP error.
STRICT_SHELL = 'set -eo pipefail\ncurl() { command curl --fail --silent --show-error "$@"; }\n'


@pytest.fixture(scope="module")
def site():
    with embedded() as site:
        yield site


def blocks(page, language):
    return [code for kind, code in BLOCK.findall(page.read_text()) if kind == language]


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text())], ids=lambda p: p.name
)
def test_the_commands_work_as_written(page, site, examples, tmp_path):
    find_tool("curl"), find_tool("jq")
    shutil.copytree(examples, tmp_path / "examples")
    (tmp_path / "docs" / "images").mkdir(parents=True)
    env = environment(database_url=f"sqlite:///{tmp_path}/jobs.db")
    env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), env["PATH"]])
    runners = {"sh": ["bash", "-c", STRICT_SHELL], "python": [sys.executable, "-c", ""]}
    for language, (*runner, preamble) in runners.items():
        script = "\n".join(blocks(page, language))
        script = preamble + script.replace("localhost:8000", f"localhost:{site.api.port}")
        done = subprocess.run(
            [*runner, script], cwd=tmp_path, env=env, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == 0, done.stdout[-1000:] + done.stderr[-3000:]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]
