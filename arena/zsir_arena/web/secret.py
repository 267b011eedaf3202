"""Serves a site only under /SECRET/, so that only those who were given the link can use it.

Every link in the pages is relative, and so keeps the secret. A cookie would not do as well: a
browser sends it to every port of the host.
"""

import secrets
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_REFUSAL = "This table is private. Open the whole link that zsir play printed when it started."


class UnderSecret:
    def __init__(self, app: ASGIApp, secret: str) -> None:
        self._app = app
        self._secret = secret

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_under_secret(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if "location" in headers:
                    target = urlsplit(headers["location"])._replace(scheme="", netloc="")
                    headers["location"] = f"/{self._secret}{target.geturl()}"
            await send(message)

        given, slash, rest = scope["path"].removeprefix("/").partition("/")
        if secrets.compare_digest(given.encode(), self._secret.encode()):
            await self._app({**scope, "path": slash + rest}, receive, send_under_secret)
        else:
            await PlainTextResponse(_REFUSAL, 403)(scope, receive, send)
