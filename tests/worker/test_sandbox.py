import contextlib
import json
import os
import time

import psutil
import pytest

from worker.jobs import JobFailure
from worker.sandbox import Sandbox
from worker.settings import Settings


@pytest.fixture
def call():
    settings = Settings(max_job_seconds=3, max_job_memory_bytes="100MiB")
    with contextlib.closing(Sandbox(settings, int)) as sandbox:
        yield lambda *work, watch=lambda progress: None: sandbox.call(*work, watch=watch)


@pytest.mark.parametrize(
    ("work", "code"),
    [
        ((exec, "import time; hoard = b'x' * 2**28; time.sleep(9)"), "out_of_memory"),
        ((bytes, 2**60), "out_of_memory"),
        ((os._exit, 1), "lost"),
        ((json.loads, "confidential"), "internal_error"),
        ((exec, "import stats_engine; raise stats_engine.LimitError('big')"), "limit_exceeded"),
    ],
)
def test_a_failure_has_its_code_and_spares_the_next_call(call, work, code, capfd):
    with pytest.raises(JobFailure) as failure:
        call(*work)
    assert failure.value.code == code
    logged = capfd.readouterr().err
    assert ('"crash"' in logged) == (code == "internal_error")
    assert "confidential" not in logged
    assert call(abs, -1) == 1


def test_the_child_stays_warm_and_is_replaced_if_it_dies_idle(call):
    pid = call(os.getpid)
    assert call(os.getpid) == pid != os.getpid()
    psutil.Process(pid).kill()
    os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    assert call(os.getpid) != pid


def test_what_the_watch_raises_kills_the_child(call):
    pid = call(os.getpid)
    with pytest.raises(ZeroDivisionError):
        call(time.sleep, 60, watch=lambda progress: 1 / 0)
    assert not psutil.pid_exists(pid)


def test_the_child_sees_no_secrets_and_no_modules_of_the_working_folder(
    call, monkeypatch, tmp_path
):
    monkeypatch.setenv("LEANPICK_API_KEYS", "ada:secret")
    (tmp_path / "worker.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    assert call(os.getenv, "LEANPICK_API_KEYS") is None
