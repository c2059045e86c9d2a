"""A client of the HTTP API, for the command line. It loads no numerical library."""

import contextlib
import json
import os
import uuid
from collections.abc import Callable, Mapping, Sequence
from typing import Any
lazy import urllib.request

import urllib3

from service.errors import ServerError
from stats_engine.errors import InputError, quote
from stats_engine.version import VERSION

#: Under the usual time-outs of proxies.
WAIT_SECONDS = 25
# Seven retries take about 15 s. Every POST can be repeated: a submission has an idempotency key.
RETRY = urllib3.Retry(
    redirect=False,
    other=0,
    allowed_methods=None,
    status_forcelist=[429, 502, 503, 504],
    backoff_factor=0.125,
    backoff_jitter=0.1,
    retry_after_max=30,
    raise_on_status=False,
)
USERS_FAULTS = ("invalid_input", "limit_exceeded")


class Client:
    def __init__(self, server: str, api_key: str | None, retries: int) -> None:
        self._server = (server if "://" in server else f"http://{server}").rstrip("/")
        try:
            url = urllib3.util.parse_url(self._server)
        except urllib3.exceptions.LocationParseError:
            url = urllib3.util.Url()
        if url.scheme not in ("http", "https") or not url.host or url.auth or url.query:
            raise InputError("--server should be a URL such as http://localhost:8000.")
        self._headers = {"User-Agent": f"leanpick/{VERSION}"}
        if api_key := (api_key or "").strip():
            if not (api_key.isascii() and api_key.isprintable()):
                raise InputError("LEANPICK_API_KEY holds a character that no key has.")
            self._headers["Authorization"] = f"Bearer {api_key}"
        self._retry = RETRY.new(total=retries)
        self._pool = _connections(url)

    def run(
        self,
        kind: str,
        sources: Sequence[bytes],
        options: Mapping[str, str],
        progress: Callable[[float], None] | None,
    ) -> str:
        """Run a job to its end, and return its result's JSON."""
        key = {"Idempotency-Key": str(uuid.uuid4())}
        # The first wait is short: until it ends, there is no id to cancel by.
        job = self._upload(f"/v1/jobs/{kind}?wait=1", sources, options, key)
        try:
            return self._await_result(job, progress)
        except KeyboardInterrupt:
            with contextlib.suppress(ServerError):
                self._request("POST", f"/v1/jobs/{job['id']}/cancel", retries=False, timeout=2)
            raise

    def result(self, job_id: str) -> str:
        return self._await_result(self._request("GET", f"/v1/jobs/{job_id}"), None)

    def predict(self, job_id: str, source: bytes, options: Mapping[str, str]) -> str:
        self.result(job_id)  # waits for a job that has yet to end
        path = f"/v1/jobs/{job_id}/predict"
        return json.dumps(self._upload(path, [source], options, {}, read_seconds=3600))

    def _await_result(self, job: Any, progress: Callable[[float], None] | None) -> str:
        while job["status"] in ("queued", "running"):
            if progress:
                progress(job["progress"])
            wait = 0.25 if progress else WAIT_SECONDS
            job = self._request("GET", f"/v1/jobs/{job['id']}?wait={wait}")
        if job["status"] != "succeeded":
            raise _error(job["error"] or {"detail": "The job was cancelled."})
        return json.dumps(job["result"])

    def _upload(
        self,
        path: str,
        sources: Sequence[bytes],
        options: Mapping[str, str],
        headers: Mapping[str, str],
        read_seconds: float = 120,
    ) -> Any:
        files = [("file", ("table", source, "application/octet-stream")) for source in sources]
        body, media_type = urllib3.encode_multipart_formdata([*options.items(), *files])
        headers = {**headers, "Content-Type": media_type}
        timeout = urllib3.Timeout(connect=30, read=read_seconds)
        return self._request("POST", path, headers, body=body, timeout=timeout)

    def _request(
        self, method: str, path: str, headers: Mapping[str, str] = {}, **settings: Any
    ) -> Any:
        timeout = urllib3.Timeout(connect=5, read=WAIT_SECONDS + 30)
        settings = {"retries": self._retry, "timeout": timeout, "redirect": False, **settings}
        try:
            reply = self._pool.urlopen(
                method, self._server + path, headers={**self._headers, **headers}, **settings
            )
        except urllib3.exceptions.HTTPError as error:
            cause = getattr(error, "reason", error)
            cause = cause.__cause__ or cause
            raise ServerError(f"{self._server} can't be reached: {cause}") from None
        media_type = reply.headers.get("Content-Type", "").partition(";")[0]
        if media_type == "application/problem+json":
            raise _error(reply.json())
        if reply.status >= 300 or media_type != "application/json":
            text = quote(reply.data[:200].decode(errors="replace"))
            raise ServerError(f"{self._server} answered {reply.status} {text}, unlike leanpick.")
        return reply.json()


def _connections(url: urllib3.util.Url) -> urllib3.PoolManager:
    """Through the proxy that the environment names, as curl would go."""
    if any(name.lower() == f"{url.scheme}_proxy" for name in os.environ):
        proxy = urllib.request.getproxies().get(str(url.scheme))
        if proxy and not urllib.request.proxy_bypass(str(url.netloc)):
            proxy = proxy if "://" in proxy else f"http://{proxy}"
            login = urllib3.util.parse_url(proxy).auth
            return urllib3.proxy_from_url(
                proxy, proxy_headers=urllib3.make_headers(proxy_basic_auth=login)
            )
    return urllib3.PoolManager()


def _error(problem: Mapping[str, Any]) -> Exception:
    kind = InputError if problem.get("code") in USERS_FAULTS else ServerError
    return kind(problem.get("detail", "The server failed."))
