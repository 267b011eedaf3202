"""Asks the organiser's OpenID Connect provider who a visitor is, through Authlib.

Nothing is kept between requests but what is in the visitor's cookie. So a provider that was down,
or has changed its keys, works at the next attempt.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import httpx2
import trio
from authlib.integrations.starlette_client import OAuth, OAuthError, StarletteOAuth2App
from starlette.requests import Request

from zsir_arena.ladder.config import Config, is_on_loopback, is_safe_address
from zsir_arena.ladder.membership import Identity
from zsir_arena.ladder.monitoring import Monitor
from zsir_arena.web.accounts.visit import Denied

TIMEOUT_SECONDS = 8
_ENDPOINTS = "authorization_endpoint", "token_endpoint", "jwks_uri"
_NAME_CLAIMS = "preferred_username", "nickname", "name", "email"
_ADVICE = "Try again. If it goes on, tell the organiser, whose log has the cause."
_monitor = Monitor()


class Purpose(NamedTuple):
    """This says what a visitor went to the provider for."""

    link: str = ""
    """This is the secret of the link that they came by."""
    person: int = 0
    """This is the person who is connecting the provider, or 0 if the visitor is signing in."""


class Provider:
    def __init__(self, config: Config, request: Request, redirect_address: str) -> None:
        self._config = config
        self._request = request
        self._redirect_address = redirect_address
        issuer = config.oidc_issuer.rstrip("/")
        self._client: StarletteOAuth2App = OAuth().register(
            "oidc",
            client_id=config.oidc_client_id,
            client_secret=config.oidc_client_secret,
            server_metadata_url=f"{issuer}/.well-known/openid-configuration",
            client_kwargs={
                "scope": "openid profile email",
                "code_challenge_method": "S256",
                "timeout": None,  # all the requests of a step share one deadline
                "trust_env": not is_on_loopback(issuer),  # no proxy may read plain HTTP
            },
        )

    async def begin(self, link: str, person: int) -> str:
        """Note an attempt in the cookie, which holds the last five. Give where to send it."""
        with self._explaining_failures():
            await self._discover()
            attempt = await self._client.create_authorization_url(self._redirect_address)
        await self._client.save_authorize_data(
            self._request, purpose=Purpose(link, person), **attempt
        )
        return str(attempt["url"])

    async def purpose(self) -> Purpose:
        """Find the attempt that the visitor has come back from."""
        state = self._request.query_params.get("state")
        attempt = await self._client.framework.get_state_data(self._request.session, state)
        if not attempt:
            if not state:  # which some providers leave out when they refuse
                self._check_not_refused()
            self._log("its state is not that of an open attempt in this browser", "stray sign-in")
            raise Denied(
                "This sign-in has been used already, is over an hour old, or was not begun in "
                "this browser at this address. Begin again.",
                400,
            )
        return Purpose(*attempt["purpose"])

    async def finish(self) -> Identity:
        """Exchange the visitor's code for an ID token, and check that."""
        self._check_not_refused()
        with self._explaining_failures():
            await self._discover()
            token = await self._client.authorize_access_token(
                self._request, redirect_uri=self._redirect_address
            )
            # Without an ID token, "userinfo" would be whatever the provider sent, unchecked.
            if "id_token" not in token:
                raise ValueError("the provider sent no ID token")
            claims = token["userinfo"]
            if not claims["sub"] or not claims["sub"].isprintable():
                raise ValueError("the ID token's subject is empty or not printable")
        names = [claims[key] for key in _NAME_CLAIMS if isinstance(claims.get(key), str)]
        return Identity(f"{claims['iss']} {claims['sub']}", names)

    def _check_not_refused(self) -> None:
        query = self._request.query_params
        if error := query.get("error"):
            self._log(f"{error} {query.get('error_description', '')}", "sign-in refused")
            if error == "access_denied":
                raise Denied("The sign-in was cancelled or refused at the provider.")
            raise Denied(f"The provider would not sign you in. {_ADVICE}", 502)

    async def _discover(self) -> None:
        metadata = await self._client.load_server_metadata()
        for key in _ENDPOINTS:
            if not is_safe_address(metadata.get(key, "")):
                raise ValueError(f"the provider's {key} is not https: {metadata.get(key)!r}")
        methods = metadata.get("token_endpoint_auth_methods_supported") or []
        if "client_secret_post" in methods and "client_secret_basic" not in methods:
            self._client.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        try:
            with trio.fail_after(TIMEOUT_SECONDS):
                yield
        except trio.TooSlowError:
            self._log(f"the provider did not answer within {TIMEOUT_SECONDS} s")
            raise Denied(f"The provider did not answer in time. {_ADVICE}", 504) from None
        except Exception as error:  # an answer of the wrong shape can raise anything
            self._log(_with_first_cause(error))
            raise Denied(f"{_for_the_visitor(error)} {_ADVICE}", 502) from None

    def _log(self, cause: str, event: str = "sign-in failed") -> None:
        """A provider's complaint may quote what it was sent, so secrets are taken out."""
        for secret in self._config.oidc_client_secret, self._request.query_params.get("code"):
            if secret:
                cause = cause.replace(secret, "…")
        _monitor.log(event, cause=cause.strip()[:500])


def _for_the_visitor(error: Exception) -> str:
    if isinstance(error, httpx2.TransportError):
        return "The provider cannot be reached."
    if isinstance(error, OAuthError) and error.error == "invalid_grant":
        return "The provider says that this sign-in has expired, or has been used already."
    return "The provider's answer could not be accepted."


def _with_first_cause(error: BaseException) -> str:
    """Describe an error, and the one behind it: a failure to connect does not itself say why."""
    first = error
    while earlier := first.__cause__ or first.__context__:
        first = earlier
    text = f"{type(error).__name__}: {error}"
    return text if str(first) in text else f"{text} ({first})"
