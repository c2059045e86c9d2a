"""The command, as a user runs it: in its own process, and against a server."""

import json
import os
import pty
import signal
import socket
import subprocess

import pytest

import stats_engine
from tests.servers import LEANPICK, environment, eventually, leanpick
from tests.service.samples import curve

KEY = {"api_key": "first-secret-of-ada"}
GATE = ["--better", "higher", "--baseline", "v1", "--candidate", "v2", "--format", "json"]
NUMERICAL = {"numpy", "scipy", "pandas", "pyarrow", "sklearn", "statsmodels", "matplotlib"}
SERVER_SIDE = {"fastapi", "starlette", "sqlalchemy", "celery", "uvicorn"}


@pytest.fixture(params=["in the process", "on a server"])
def settings(request):
    if request.param == "in the process":
        return {}
    return KEY | {"server": request.getfixturevalue("embedded_site").url}


@pytest.fixture
def remote(embedded_site):
    return KEY | {"server": embedded_site.url}


def test_json_from_standard_input_is_the_librarys_result(settings, examples):
    table = (examples / "errors.csv").read_text()
    flags = ["--better", "lower", "--rule", "classic", "--format", "json"]
    run = leanpick("compare", "-", *flags, input=table, settings=settings)
    expected = stats_engine.compare(table.encode(), better="lower", rule="classic")
    assert (run.returncode, run.stderr) == (0, "")
    assert json.loads(run.stdout) == expected.model_dump(mode="json")


def test_a_saved_fit_reports_and_predicts(tmp_path):
    (tmp_path / "curve.csv").write_bytes(curve())
    flags = ["--target", "y", "--features", "x", "--extrapolate", "--format", "json"]
    leanpick("fit", "curve.csv", *flags, "-o", "fit.json", cwd=tmp_path, check=True)
    result = json.loads((tmp_path / "fit.json").read_text())
    assert result["settings"]["extrapolate"] is True
    assert result["verdict"]["selected"] in leanpick("report", tmp_path / "fit.json").stdout
    run = leanpick("predict", tmp_path / "fit.json", "-", input="x\n1\n9\n")
    header, inside, outside = (line.split(",") for line in run.stdout.splitlines())
    assert (header, inside[1], outside[1]) == (["prediction", "outside_range"], "false", "true")
    assert float(inside[0]) == pytest.approx(-1, abs=0.2)
    assert "outside the training data" in run.stderr


def test_a_job_on_a_server_reports_and_predicts(embedded_site, remote):
    job = embedded_site.client.post("/v1/jobs/fit?target=y", content=curve()).json()
    run = leanpick("predict", job["id"], "-", "--format", "json", input="x\n1\n", settings=remote)
    assert json.loads(run.stdout)["predictions"] == pytest.approx([-1], abs=0.2)
    assert "degree" in leanpick("report", job["id"], settings=remote).stdout


def test_a_gates_exit_code_is_its_decision(remote, examples):
    path = examples / "folds.csv"
    gap = stats_engine.gate(
        path, better="higher", baseline="v1", candidate="v2", margin=0
    ).verdict.gap
    for margin, decision, code in [(0.5, "pass", 0), (-0.5, "fail", 1), (gap, "inconclusive", 3)]:
        run = leanpick("gate", path, *GATE, "--margin", margin, settings=remote)
        assert (json.loads(run.stdout)["verdict"]["decision"], run.returncode) == (decision, code)


def test_bad_input_exits_with_2_and_no_traceback(settings):
    for arguments, words in [
        (["-", "--better", "smaller"], "'lower' or 'higher'"),
        (["-", "--better", "lower"], "missing"),
    ]:
        run = leanpick("compare", *arguments, input="a,b\n1,2\n3,\n5,6\n", settings=settings)
        assert (run.returncode, run.stdout) == (2, "")
        assert run.stderr.startswith("Error: ")
        assert words in run.stderr


@pytest.mark.parametrize(
    ("arguments", "settings", "words"),
    [
        (["compare", "absent.csv"], {}, "absent.csv"),
        (["compare", "-", "--beter", "lower"], {}, "--better"),
        (["compare", "-", "--format", "junit"], {}, "junit"),
        (["compare", "-", "--better", "lower"], {"max_input_bytes": 3}, "limit of 3 bytes"),
        (["compare", "-", "-o", "absent/result.txt"], {}, "folder"),
        (["report", "absent.json"], {}, "absent.json"),
        (["serve", "--host", "0.0.0.0"], {}, "LEANPICK_API_KEYS"),
        (["worker"], {}, "LEANPICK_BROKER_URL"),
    ],
)
def test_bad_usage_exits_with_2(arguments, settings, words):
    run = leanpick(*arguments, input="a,b\n1,2\n", settings=settings)
    assert run.returncode == 2
    assert words in run.stderr
    assert "Traceback" not in run.stderr


def test_no_failure_looks_like_a_decision(remote, examples, tmp_path):
    gate = ["gate", examples / "folds.csv", *GATE, "--margin", "-0.5"]
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        run = leanpick(*gate, "--retries", 1, "--server", f"127.0.0.1:{closed.getsockname()[1]}")
    assert (run.returncode, "can't be reached" in run.stderr) == (4, True)

    run = leanpick(*gate, settings=remote | {"api_key": "wrong"})
    assert (run.returncode, "LEANPICK_API_KEY" in run.stderr) == (4, True)

    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as broken_pipe:
        assert leanpick(*gate, settings=remote, stdout=broken_pipe).returncode == 4
        assert leanpick("--help", stdout=broken_pipe, stderr=broken_pipe).returncode == 4

    (tmp_path / "click.py").write_text("raise RuntimeError('a broken installation')")
    crash = subprocess.run([LEANPICK, *gate], env=environment() | {"PYTHONPATH": tmp_path})
    assert crash.returncode == 4


def test_a_terminal_shows_progress_and_ctrl_c_cancels_the_job(embedded_site, remote, tmp_path):
    (path := tmp_path / "curve.csv").write_bytes(curve(rows=30_000))
    screen, terminal = pty.openpty()
    command = [LEANPICK, "fit", path, "--target", "y", "--resamples", "10000", "--label", "stop me"]
    with subprocess.Popen(command, env=environment(**remote), stderr=terminal) as process:
        os.close(terminal)
        try:
            eventually(lambda: b"%" in os.read(screen, 4096))
        finally:
            process.send_signal(signal.SIGINT)
    os.close(screen)
    assert process.returncode == 130
    (job,) = embedded_site.client.get("/v1/jobs?label=stop me").json()["jobs"]
    assert job["status"] == "cancelled"


def test_commands_load_only_what_they_need(remote, examples, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")

    def loaded(*arguments, **options):
        lines = leanpick(*arguments, check=True, **options).stderr.splitlines()
        return {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}

    compare = ["compare", examples / "errors.csv", "--better", "lower"]
    assert not loaded("--help") & (NUMERICAL | SERVER_SIDE | {"pydantic", "urllib3"})
    assert not loaded(*compare, settings=remote) & (NUMERICAL | SERVER_SIDE)
    local = loaded(*compare)
    assert "numpy" in local
    assert not local & (SERVER_SIDE | {"pandas", "sklearn", "statsmodels", "matplotlib"})
