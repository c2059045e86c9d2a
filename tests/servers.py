"""Real servers on free loopback ports, for tests and benchmarks.

    with embedded() as site:             # `leanpick serve` on SQLite
        site.client.post("/v1/jobs/compare?better=lower&wait=30", content=table)

    with distributed(workers=2) as site:  # Postgres, Redis, `leanpick serve`, `leanpick worker`
        site.workers[0].kill()

Keyword arguments are settings: `embedded(api_keys="ada:secret")` sets LEANPICK_API_KEYS.
"""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from dataclasses import dataclass, field
from pathlib import Path

import httpx
import psutil
import psycopg
import pytest

LEANPICK = str(Path(sys.executable).with_name("leanpick"))
PATIENCE_SECONDS = 90


def find_tool(name, *folders):
    """The path of a program. Its absence skips the test, or fails it in CI."""
    path = shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    if path is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"{name} is not installed")
    return path


def eventually(condition, seconds=PATIENCE_SECONDS):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"not true within {seconds} s")
        time.sleep(0.02)
    return value


def free_port():
    """One below the ephemeral range, where no connection takes it while its server restarts."""
    while True:
        port = 20_000 + uuid.uuid4().int % 12_000
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def environment(**settings):
    """This process's environment, with only the given LEANPICK_ settings."""
    ours = {name: value for name, value in os.environ.items() if not name.startswith("LEANPICK_")}
    ours.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    return ours | {f"LEANPICK_{name.upper()}": str(value) for name, value in settings.items()}


def leanpick(*arguments, settings=None, **options):
    """Run the command to its end."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    command, env = [LEANPICK, *map(str, arguments)], environment(**settings or {})
    return subprocess.run(command, env=env, timeout=PATIENCE_SECONDS, **options)


class Program:
    """A process that can be stopped, killed and started again. Its output goes to `log_path`."""

    stop_signal = signal.SIGTERM

    def __init__(self, folder, command, **options):
        self.command, self.options = list(map(str, command)), {"cwd": folder} | options
        self.log_path = Path(folder) / f"{type(self).__name__}-{uuid.uuid4().hex[:6]}.log"
        self.process = None

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.stop()
            raise

    def __exit__(self, *_):
        self.stop()

    def launch(self):
        with self.log_path.open("ab") as log:
            self._log_start = log.tell()
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, **self.options)

    def await_ready(self):
        def is_ready():
            if self.process.poll() is not None:
                raise RuntimeError(f"{self.command} exited:\n{self.log[-3000:]}")
            return self.is_ready()

        eventually(is_ready)
        return self

    def start(self):
        self.launch()
        return self.await_ready()

    def stop(self):
        if self.process:
            self.process.send_signal(self.stop_signal)
            try:
                self.process.wait(30)
            except subprocess.TimeoutExpired:
                self.kill()
                raise

    def kill(self):
        """`kill -9` of this one process, and not of its children."""
        self.process.kill()
        self.process.wait()

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    @property
    def log(self):
        return self.log_path.read_text(errors="replace")

    def has_logged(self, text):
        """Since its latest start."""
        return text.encode() in self.log_path.read_bytes()[self._log_start :]

    def events(self):
        return [json.loads(line) for line in self.log.splitlines()]


class Postgres(Program):
    stop_signal = signal.SIGINT

    def __init__(self, folder):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        self.bin = Path(find_tool("initdb", *debian)).parent
        self.port, data = free_port(), Path(folder) / "postgres"
        self.url = f"postgresql://postgres@127.0.0.1:{self.port}/postgres"
        data.mkdir()
        user = {}
        if os.geteuid() == 0:  # Postgres refuses to run as root.
            user = {"user": "nobody"}
            Path(folder).chmod(0o711)
            shutil.chown(data, "nobody")
        create = [self.bin / "initdb", data, "--no-sync", "-Atrust", "-Upostgres", "-EUTF8"]
        subprocess.run([*create, "--no-locale"], cwd=data, capture_output=True, check=True, **user)
        address = ["-h", "127.0.0.1", "-p", self.port, "-k", ""]
        super().__init__(folder, [self.bin / "postgres", "-D", data, *address], **user)

    def __exit__(self, *_):
        self.kill()  # A clean stop would first flush every file of the folder that is to go.

    def is_ready(self):
        return self.has_logged("ready to accept connections")

    def new_database(self):
        """The URL of what looks like an empty database. A schema is far quicker to make."""
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(f"CREATE SCHEMA {name}")
        return f"{self.url}?options=-csearch_path%3D{name}"

    def kill(self):
        """A crash: every process quits at once, and the next start replays the log."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()


class Redis(Program):
    """It saves nothing, so it is empty after each start."""

    def __init__(self, folder):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        options = ["--bind", "127.0.0.1", "--port", self.port, "--save", ""]
        super().__init__(folder, [find_tool("redis-server"), *options])

    def is_ready(self):
        return self.has_logged("Ready to accept connections")


class Api(Program):
    def __init__(self, folder, port=None, **settings):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        command = [LEANPICK, "serve", "--port", self.port]
        super().__init__(folder, command, env=environment(**settings))

    def is_ready(self):
        if not self.has_logged('"serving"'):
            return False
        with contextlib.suppress(httpx.TransportError):
            return httpx.get(f"{self.url}/healthz", trust_env=False, verify=False).is_success


class Worker(Program):
    def __init__(self, folder, **settings):
        super().__init__(folder, [LEANPICK, "worker"], env=environment(**settings))

    def is_ready(self):
        return self.has_logged('"worker started"')


@dataclass
class Site:
    """A running leanpick. Its client sends the first key, if there are keys."""

    folder: Path
    settings: dict
    api: Api
    client: httpx.Client
    workers: list[Worker] = field(default_factory=list)
    postgres: Postgres | None = None
    redis: Redis | None = None

    @property
    def url(self):
        return self.api.url


@contextlib.contextmanager
def scratch_folder():
    # Not pytest's folder, which Postgres's user could not enter.
    with tempfile.TemporaryDirectory(prefix="leanpick-") as folder:
        yield Path(folder)


@contextlib.contextmanager
def embedded(port=None, **settings):
    with scratch_folder() as folder:
        settings = {"database_url": f"sqlite:///{folder}/jobs.db"} | settings
        with Api(folder, port, **settings) as api, _client(api, settings) as client:
            yield Site(folder, settings, api, client)


@contextlib.contextmanager
def distributed(workers=1, postgres=None, port=None, **settings):
    """It starts a Postgres of its own, unless it is given one to make a database in."""
    with scratch_folder() as folder, contextlib.ExitStack() as stack:
        postgres = postgres or stack.enter_context(Postgres(folder))
        redis = stack.enter_context(Redis(folder))
        settings = {"database_url": postgres.new_database(), "broker_url": redis.url} | settings
        api = Api(folder, port, **settings)
        crew = [Worker(folder, **settings) for _ in range(workers)]
        for program in (api, *crew):
            program.launch()
            stack.callback(program.stop)
        for program in (api, *crew):
            program.await_ready()
        client = stack.enter_context(_client(api, settings))
        yield Site(folder, settings, api, client, crew, postgres, redis)


@pytest.fixture(scope="session")
def postgres():
    with scratch_folder() as folder, Postgres(folder) as server:
        yield server


def _client(api, settings):
    secret = settings.get("api_keys", "").split(",")[0].partition(":")[2]
    headers = {"Authorization": f"Bearer {secret}"} if secret else {}
    return httpx.Client(
        base_url=api.url, headers=headers, timeout=PATIENCE_SECONDS, trust_env=False, verify=False
    )
