"""Decides which requests are served: none from another site, and with a secret, only its holders'.

A secret is the first part of the path. Every link in the pages is relative, and so keeps it. A
cookie would not do as well: a browser sends it to every port of the host.
"""

import secrets
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from zsir.channel import is_local

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # an address may hold a secret
    "Cache-Control": "no-cache",
}


_PRIVATE = "This table is private. Open the whole link that zsir play printed when it started."


class RequestChecks:
    def __init__(
        self, app: ASGIApp, local: bool = False, secret: str = "", has_accounts: bool = False
    ) -> None:
        """An `app` that `has_accounts` takes forms, and must check a token in each of them."""
        self._has_accounts = has_accounts
        self._app = app
        self._local = local
        self._secret = secret

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_checked(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if self._has_accounts:
                    headers["Cache-Control"] = "no-store"
                if message["status"] == 307:  # Starlette has added a slash
                    headers["location"] = self._relative(headers["location"], scope["raw_path"])
            await send(message)

        app = self._app
        if self._secret:
            given, slash, rest = scope["path"].removeprefix("/").partition("/")
            if secrets.compare_digest(given.encode(), self._secret.encode()):
                scope = {**scope, "path": slash + rest}
            else:
                app = PlainTextResponse(_PRIVATE, 403)
        if scope["type"] == "http" and not self._allows(scope["method"], Headers(scope=scope)):
            app = PlainTextResponse("This request comes from another site.", 403)
        await app(scope, receive, send_checked)

    def _relative(self, location: str, asked: bytes) -> str:
        """Starlette redirects to a whole address, which would lose a secret or a path prefix."""
        target = urlsplit(location)._replace(scheme="", netloc="").geturl()
        root = "./" + "../" * (asked.count(b"/") - 1)
        return root + (self._secret + target).removeprefix("/")

    def _allows(self, method: str, headers: Headers) -> bool:
        host = headers.get("host", "")
        # Another site can point a name of its own at this machine, and so pass for us.
        if self._local and not (is_local(host) or is_local(f"{host}:80")):
            return False
        if method in ("GET", "HEAD"):
            return True
        if self._has_accounts and "sec-fetch-site" in headers:
            return headers["sec-fetch-site"] == "same-origin"  # even if a proxy changes the host
        ours = headers.get("origin", f"http://{host}").partition("://")[2] == host
        # A browser sends JSON to another site only with that site's leave, which we never give.
        return ours and (self._has_accounts or headers.get("content-type") == "application/json")
