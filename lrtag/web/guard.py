"""Lets only the user's own page reach the session."""

import re
import secrets

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port, because an SSH tunnel may have another one at the user's end.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?")
_LARGEST_REQUEST = 1 << 20
_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


class Guard:
    """The application lives under a secret path. A cookie would also go to every other local port.

    `ticket` is a second secret that leads there once. A browser is started with it, because other
    users of the machine can read command lines.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app, self.token = app, secrets.token_urlsafe(18)
        self.ticket: str | None = secrets.token_urlsafe(18)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                more = [(name.encode(), value.encode()) for name, value in _HEADERS.items()]
                message = {**message, "headers": [*message["headers"], *more]}
            await send(message)

        target = self._instead(scope) or self._app
        await target({**scope, "root_path": f"/{self.token}"}, receive, send_guarded)

    def _instead(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host, own = headers.get("host", "").lower(), scope["method"] != "POST"
        if not _LOOPBACK.fullmatch(host):
            return PlainTextResponse("This page answers only at 127.0.0.1 and localhost.", 403)
        if headers.get("origin", f"http://{host}" * own) != f"http://{host}":
            return PlainTextResponse("This request does not come from lrtag's own page.", 403)
        secret, slash, _ = scope["path"].removeprefix("/").partition("/")
        if self.ticket and _is_same(secret, self.ticket):
            self.ticket, secret, slash = None, self.token, ""
        if not _is_same(secret, self.token):
            message = (
                "Open the whole address that `lrtag annotate` printed. Each start has a new one."
            )
            return PlainTextResponse(message, 403)
        if (
            "transfer-encoding" in headers
            or int(headers.get("content-length", 0)) > _LARGEST_REQUEST
        ):
            return PlainTextResponse("The request is too large.", 413)
        return None if slash else RedirectResponse(f"/{self.token}/")


def _is_same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
