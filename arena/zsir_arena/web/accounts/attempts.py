"""Limits how fast passwords can be guessed, and how fast accounts can be made."""

from ipaddress import ip_address

from limits import RateLimitItem, RateLimitItemPerHour, RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from starlette.requests import Request

from zsir_arena.common.labels import name_key
from zsir_arena.transport.capacity import parse_ip

# The first is the tightest, so that a stranger elsewhere cannot easily lock a person out.
_OF_A_NAME_AT_AN_ADDRESS = RateLimitItemPerMinute(10, 5)
_OF_A_NAME = RateLimitItemPerHour(200)
_OF_AN_ADDRESS = RateLimitItemPerMinute(300)  # a whole class may share one
_SIGN_UPS_OF_AN_ADDRESS = RateLimitItemPerHour(500)
_PROVIDER_STEPS_OF_AN_ADDRESS = RateLimitItemPerMinute(600)  # a sign-in takes two

_Limit = tuple[RateLimitItem, str]


class Attempts:
    def __init__(self, has_a_distant_proxy: bool) -> None:
        self._limiter = MovingWindowRateLimiter(MemoryStorage())
        self._has_a_distant_proxy = has_a_distant_proxy

    def may_try_password(self, request: Request, login: str) -> bool:
        """Count an attempt before its password is checked, so that many at once gain nothing."""
        address = self._address(request)
        limits = [self._of_name_here(request, login), (_OF_A_NAME, name_key(login))]
        if address:
            limits.insert(1, (_OF_AN_ADDRESS, address))
        return all(self._limiter.hit(limit, key) for limit, key in limits)

    def note_right_password(self, request: Request, login: str) -> None:
        self._limiter.clear(*self._of_name_here(request, login))

    def may_sign_up(self, request: Request) -> bool:
        address = self._address(request)
        return not address or self._limiter.hit(_SIGN_UPS_OF_AN_ADDRESS, address)

    def may_ask_provider(self, request: Request) -> bool:
        address = self._address(request)
        return not address or self._limiter.hit(_PROVIDER_STEPS_OF_AN_ADDRESS, address)

    def _of_name_here(self, request: Request, login: str) -> _Limit:
        return _OF_A_NAME_AT_AN_ADDRESS, f"{name_key(login)} {self._address(request)}"

    def _address(self, request: Request) -> str:
        """Give the visitor's address. It is empty if a proxy hides it, as all would share that."""
        peer = request.client.host if request.client else ""
        if self._has_a_distant_proxy or not peer or ip_address(parse_ip(peer)).is_loopback:
            # The proxy adds the last address, perhaps on a line of its own. Any other is hearsay.
            forwarded = ",".join(request.headers.getlist("x-forwarded-for"))
            return forwarded.rpartition(",")[2].strip()[:50]
        return peer
