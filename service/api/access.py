"""Who may ask: the holders of keys or, on a server without keys, programs on this machine."""

import functools
import hashlib
import hmac
import ipaddress
import re
from collections.abc import Mapping

from fastapi import Response
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from service.api.problems import problem, respond

#: The paths that need a key. The others show nothing of any job.
PRIVATE = ("/v1", "/metrics")


@functools.lru_cache(maxsize=16)
def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class AccessMiddleware:
    """Refuses a request before its body is read, or sets `request.state.owner`."""

    def __init__(self, app: ASGIApp, api_keys: Mapping[str, str]) -> None:
        self._app = app
        self._owners = [(_digest(secret), owner) for secret, owner in api_keys.items()]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._check(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    def _check(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        if not self._owners:
            scope["state"]["owner"] = ""
            return _refuse_foreign(headers)
        if not scope["path"].startswith(PRIVATE):
            return None
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        # Digests have one length, and every one is compared, so the time tells nothing.
        digest = _digest(secret.strip())
        owners = [owner for known, owner in self._owners if hmac.compare_digest(known, digest)]
        if scheme.lower() == "bearer" and owners:
            scope["state"]["owner"] = owners[0]
            return None
        detail = (
            "This server needs one of its keys. Send the secret alone, without its owner's name:"
            " as `Authorization: Bearer SECRET`, or in LEANPICK_API_KEY for the command line."
        )
        return respond(problem(401, detail), {"WWW-Authenticate": "Bearer"})


def _refuse_foreign(headers: Headers) -> Response | None:
    """A web page can reach loopback: from its own origin, or by pointing its name at 127.0.0.1."""
    host = headers.get("host", "")
    if not is_loopback(re.sub(r":\d+$", "", host).strip("[]")):
        fault = "a Host other than localhost"
    elif headers.get("origin", f"http://{host}") != f"http://{host}":
        fault = "requests from other web pages"
    else:
        return None
    return respond(problem(403, f"A server without keys refuses {fault}. Set LEANPICK_API_KEYS."))


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode()).digest()
