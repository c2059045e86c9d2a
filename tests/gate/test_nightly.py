"""A nightly gate as its user runs it: trained models, files, the command and a real server."""

import os
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
import yaml
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from tests.servers import LEANPICK, embedded, environment, find_tool, free_port, leanpick

GATE = ["--target", "y", "--metrics", "auc:0.01,log_loss:5%"]
PAGE = (Path(__file__).parents[2] / "docs/gate.md").read_text()


@pytest.fixture(scope="module")
def site():
    with embedded(api_keys="nightly:a-long-secret") as site:
        yield site


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    x, y = make_classification(8000, n_informative=6, n_clusters_per_class=1, random_state=0)
    models = {
        "current": LogisticRegression().fit(x[:3000], y[:3000]),
        "retrained": LogisticRegression().fit(x[:4000], y[:4000]),
        "stump": DecisionTreeClassifier(max_depth=1).fit(x[:4000], y[:4000]),
    }
    folder = tmp_path_factory.mktemp("nightly")
    for name, model in models.items():
        table = pd.DataFrame({"id": range(4000), "y": y[4000:]})
        table["p"] = model.predict_proba(x[4000:])[:, 1]
        table.to_csv(folder / f"{name}.csv", index=False)
        table[:40].to_csv(folder / f"{name}-few.csv", index=False)
    return folder


def nightly(url, files, baseline, candidate, *options):
    paths = files / f"{baseline}.csv", files / f"{candidate}.csv"
    settings = {"server": url, "api_key": "a-long-secret"}
    return leanpick("gate", *paths, *GATE, "--retries", 0, *options, settings=settings)


@pytest.mark.parametrize(
    ("baseline", "candidate", "code", "text"),
    [
        ("current", "retrained", 0, "Gate: pass"),
        ("current", "stump", 1, "Gate: fail"),
        ("current", "retrained-few", 2, "lacks rows '40'"),
        ("current-few", "retrained-few", 3, "Gate: inconclusive"),
    ],
)
def test_exit_codes(site, files, baseline, candidate, code, text):
    done = nightly(site.url, files, baseline, candidate, "--format", "markdown")
    assert (done.returncode, text in done.stdout + done.stderr) == (code, True), done


def test_junit_has_a_case_for_each_metric(site, files):
    done = nightly(site.url, files, "current", "stump", "--format", "junit")
    cases = ElementTree.fromstring(done.stdout).findall(".//testcase")
    assert [case.find("failure") is not None for case in cases] == [True, True]


def test_an_unreachable_server_gives_4(files):
    done = nightly(f"http://127.0.0.1:{free_port()}", files, "current", "retrained")
    assert (done.returncode, done.stdout) == (4, "")


def test_a_crash_gives_4(files, tmp_path):
    """A broken installation: Python's own exit code for it is 1, which would read as `fail`."""
    (tmp_path / "numpy.py").write_text("raise ImportError('libopenblas.so: cannot open')")
    command = [LEANPICK, "gate", files / "current.csv", files / "retrained.csv", *GATE]
    done = subprocess.run(
        command, env=environment() | {"PYTHONPATH": str(tmp_path)}, capture_output=True
    )
    assert (done.returncode, done.stdout, b"libopenblas" in done.stderr) == (4, b"", True)


def documented_steps():
    github, gitlab = map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL))
    curl = re.search(r"```bash\n(.*?)```", PAGE, re.DOTALL)[1]
    return {
        "github": next(step["run"] for step in github if step.get("name") == "Gate"),
        "gitlab": gitlab["gate"]["script"][-1],
        "curl": curl,
    }


@pytest.mark.parametrize(
    ("name", "candidate", "code"),
    [
        ("github", "stump", 1),
        ("gitlab", "stump", 1),
        ("curl", "stump", 1),
        ("curl", "retrained", 0),
        ("curl", "stump-few", 4),
    ],
)
def test_the_documented_steps(site, files, tmp_path, name, candidate, code):
    if name == "curl":
        find_tool("curl"), find_tool("jq")
    (tmp_path / "baseline.csv").symlink_to(files / "current.csv")
    (tmp_path / "candidate.csv").symlink_to(files / f"{candidate}.csv")
    env = environment(server=site.url, api_key="a-long-secret")
    env |= {"PATH": f"{Path(LEANPICK).parent}{os.pathsep}{env['PATH']}", "no_proxy": "127.0.0.1"}
    env["GITHUB_STEP_SUMMARY"] = "summary.md"
    command = ["bash", "-eo", "pipefail", "-c", documented_steps()[name]]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == code, done
    report = {"github": "summary.md", "gitlab": "gate.xml"}.get(name)
    shown = (tmp_path / report).read_text() if report else done.stdout + done.stderr
    assert {0: "may replace", 1: "log_loss", 4: "lacks rows"}[code] in shown
