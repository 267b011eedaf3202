"""Reads ladder.toml, a ladder's settings, and writes the commented defaults."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal
from unicodedata import normalize
from urllib.parse import urlsplit

import tomlkit
from pydantic import AfterValidator, BeforeValidator, Field

from zsir.channel import is_local
from zsir_arena.common.clock import Clock
from zsir_arena.common.errors import ArenaError
from zsir_arena.common.format import Format
from zsir_arena.common.labels import name_key
from zsir_arena.common.output import writing_whole
from zsir_arena.common.quantities import (
    LARGEST_BOT,
    SIZE_FORM,
    TIME_FORM,
    parse_seconds,
    parse_size,
)
from zsir_arena.common.settings import Settings, check_settings, plain_key, read_settings
from zsir_arena.store.divisions import MAIN, Division
from zsir_arena.transport.address import Tls

CONFIG = "ladder.toml"
_OF_THE_PROVIDER = "oidc_issuer", "oidc_client_id", "oidc_client_secret"
# A restored backup may be on another machine. The store remembers every other setting.
_OF_THE_MACHINE = {
    "listen",
    "web",
    "public_address",
    "tls_certificate",
    "tls_key",
    "behind_tls_proxy",
    "public_url",
    *_OF_THE_PROVIDER,
}
_DIVISION_NAME = re.compile(r"\w[\w-]{0,39}")

_HEADING = """\
# This ladder's settings, read when it starts. Each line shows the default: take away its # to
# change it. Paths start from this folder.

"""
_DIVISIONS = """
## For several divisions, end this file with a table for each. A table takes the keys from players
## to final_budget, and what stands above is its default. With no table, the division is "main".
## [divisions.main]
## [divisions.pairs]
## players = 4
"""
_COMMENTS = {  # in a new file, each goes above this setting
    "players": "The game. The format is fixed once matches have been played; the clock is not.",
    "mixed": "With four players: a bot's partner is a stranger, and not itself.",
    "reserve": "By default 30s where remote bots play, so that they can reconnect, and else 5s.",
    "built_ins": "Who plays. With four players, remote bots do only in a mixed division.",
    "settled_within": "A version rests once it is rated to this many Elo, or has had most_matches.",
    "bots_per_account": "For each account. A remote bot with a new version counts as a submission.",
    "challenges_per_day": "Unrated series that an account may ask for, and their longest length.",
    "memory": "For each hosted bot.",
    "opens": 'When bots can be entered, such as "2027-01-15T23:59+01:00". A final follows closes.',
    "final_places": "Its prize places, and within how many Elo two bots share one.",
    "final_built_in_matches": "Each bot also plays each built-in this often, for marks alone.",
    "final_budget": 'The longest that the final may take, such as "8h".',
    "open_sign_up": "Whether anybody may make an account, and how many people may share one.",
    "base_env": "The Python environment that bots run on, if not zsir's own.",
    "remote_tables": "How many matches with a remote bot may be under way.",
    "listen": "Addresses. Beyond loopback they need a certificate, or a proxy that provides TLS.",
    "public_address": "What the join page tells authors to dial, if not its host and that port.",
    "public_url": "Where people reach the pages, if not at web. Links begin with it.",
    "oidc_issuer": "An OpenID Connect provider through which people may sign in. Give it the\n"
    "## redirect address public_url/sign-in/oidc/callback.",
}


def _time(text: str) -> str:
    seconds = parse_seconds(text or "0")  # an empty reserve is the default
    if seconds is None or seconds > 86_400:
        raise ValueError(f"it is {TIME_FORM}, of at most 24h, not {text!r}")
    return text


def _not_zero(text: str) -> str:
    if not round((parse_seconds(text) or 0) * 1000):
        raise ValueError("it is at least 1ms")
    return text


def _size(text: str) -> str:
    if parse_size(text) is None:
        raise ValueError(f"it is {SIZE_FORM}, not {text!r}")
    return text


_Time = Annotated[str, AfterValidator(_time), Field(description=TIME_FORM)]
_Size = Annotated[str, AfterValidator(_size), Field(description=SIZE_FORM)]
_Text = Annotated[str, Field(description="text in quotes")]
_Count = Annotated[int, Field(gt=0, description="a whole number above 0")]
_Quota = Annotated[int, Field(ge=0, description="a whole number, or 0 for none")]
_Switch = Annotated[bool, Field(description="true or false")]


def is_on_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    return host != "unix" and is_local(f"{host}:0")


def is_safe_address(url: str) -> bool:
    """Say whether what is sent to this address is encrypted, or stays on this machine."""
    parts = urlsplit(url)
    if parts.scheme == "http":
        return is_on_loopback(url)
    return parts.scheme == "https" and bool(parts.hostname)


def _url(text: str) -> str:
    if not text:
        return text
    parts = urlsplit(text)
    if "@" in parts.netloc:
        raise ValueError("it is an address with no user name or password in it")
    if not is_safe_address(text):
        raise ValueError(f"it begins with https://, or on loopback with http://, unlike {text!r}")
    if re.search(r"[\s?#;]", text) or not text.isprintable() or parts.port == 0:
        raise ValueError(f"it is an address with no space, ?, # or ; in it, not {text!r}")
    return text


def _issuer(text: str) -> str:
    """Providers often show the address of their settings, which begins with the issuer."""
    return text.removesuffix("/.well-known/openid-configuration")


def _secret(value: object) -> str:
    """The usual complaint would quote the value."""
    if not isinstance(value, str):
        raise ValueError("it is text in quotes")
    return value.strip()


def _moment(value: object) -> str:
    """TOML has times of its own, and people also put them in quotes."""
    if value == "":
        return ""
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(str(value).strip().upper())
        if moment.tzinfo and moment.timestamp() > 0:
            return moment.isoformat()
    example = '"2027-01-15T23:59+01:00"'
    raise ValueError(f"it is a date and a time with its zone, such as {example}, not {value!s:.60}")


def _budget(text: str) -> str:
    if text and not parse_seconds(text):
        raise ValueError(f"it is {TIME_FORM}, not {text!r}")
    return text


_Moment = Annotated[str, BeforeValidator(_moment)]
_Url = Annotated[str, AfterValidator(_url), Field(description="an address in quotes")]


class DivisionConfig(Settings):
    players: Annotated[Literal[2, 4], Field(description="2 or 4")] = 2
    mixed: _Switch = False
    target: Annotated[Literal[1, 5, 10], Field(description="1, 5 or 10")] = 1
    move_time: Annotated[_Time, AfterValidator(_not_zero)] = "1s"
    reserve: _Time = ""
    built_ins: Annotated[
        list[Literal["random", "greedy", "sampler", "champion"]],
        Field(description='a list from "random", "greedy", "sampler" and "champion"'),
    ] = ["random", "greedy", "sampler"]  # noqa: RUF012  # pydantic copies it
    remote_bots: _Switch = True
    settled_within: _Count = 20
    most_matches: _Count = 10_000
    bots_per_account: _Count = 3
    submissions_per_day: _Count = 20
    connections_per_account: _Count = 3
    challenges_per_day: _Quota = 20
    matches_per_challenge: _Count = 1000
    memory: _Size = "1GiB"
    max_size: _Size = LARGEST_BOT
    remote_tables: _Count = 100
    opens: _Moment = ""
    closes: _Moment = ""
    final_places: _Count = 3
    final_margin: _Count = 10
    final_built_in_matches: _Quota = 400
    final_budget: Annotated[str, AfterValidator(_budget), Field(description=TIME_FORM)] = ""

    @property
    def admits_remote_bots(self) -> bool:
        return self.remote_bots and (self.players == 2 or self.mixed)

    @property
    def format(self) -> Format:
        reserve = self.reserve or ("30s" if self.admits_remote_bots else "5s")
        move, spare = (round((parse_seconds(t) or 0) * 1000) for t in (self.move_time, reserve))
        return Format(self.players, self.target, Clock(move, spare), self.mixed)

    @property
    def memory_bytes(self) -> int:
        return parse_size(self.memory) or 0

    @property
    def max_bytes(self) -> int:
        return parse_size(self.max_size) or 0


class Config(DivisionConfig):
    """These are the site's settings. Those of a division are the defaults for every division."""

    title: _Text = "Zsírozás ladder"
    open_sign_up: _Switch = False
    members_per_account: _Count = 4
    base_env: _Text = ""
    listen: _Text = "127.0.0.1:7470"
    web: _Text = "127.0.0.1:7480"
    tls_certificate: _Text = ""
    tls_key: _Text = ""
    behind_tls_proxy: _Switch = False
    public_address: _Text = ""
    public_url: _Url = ""
    oidc_issuer: Annotated[_Url, AfterValidator(_issuer)] = ""
    oidc_client_id: _Text = ""
    oidc_client_secret: Annotated[_Text, BeforeValidator(_secret), Field(repr=False)] = ""
    divisions: Annotated[
        dict[str, dict[str, Any]], Field(description="a set of tables such as [divisions.NAME]")
    ] = {}  # noqa: RUF012  # pydantic copies it

    @property
    def provider_name(self) -> str:
        return urlsplit(self.oidc_issuer).hostname or ""

    def by_division(self) -> dict[str, DivisionConfig]:
        """Give each division's settings, with the top level's for those that it does not name."""
        defaults = self.model_dump(include=set(DivisionConfig.model_fields), exclude_unset=True)
        divisions = {}
        for name, own in (self.divisions or {MAIN: {}}).items():
            given = defaults | own
            if given.get("mixed"):
                given.setdefault("players", 4)
            divisions[name] = DivisionConfig(**given)
        return divisions

    @property
    def remembered(self) -> dict[str, Any]:
        return self.model_dump(exclude=_OF_THE_MACHINE)

    def tls(self, folder: Path) -> Tls | None:
        if not self.tls_certificate and not self.tls_key:
            return None
        if not self.tls_certificate or not self.tls_key:
            raise ArenaError(f"{folder / CONFIG}: tls_certificate and tls_key go together.")
        tls = Tls(folder.absolute() / self.tls_certificate, folder.absolute() / self.tls_key)
        tls.check()
        return tls


def config_of(division: Division) -> DivisionConfig:
    """Give the settings that a division last ran with."""
    return DivisionConfig(**division.settings)


def load_config(folder: Path, remembered: Mapping[str, Any] = {}) -> Config:
    """Read the folder's ladder.toml, and first write one if there is none.

    A new file has the `remembered` settings, and the defaults of all others as comments.
    """
    path = folder / CONFIG
    if not path.exists():
        with writing_whole(path) as draft:
            draft.write_text(_new_file_text(remembered), encoding="utf-8")
    config = read_settings(path, Config)
    _check_provider(path, config)
    divisions: dict[str, dict[str, Any]] = {}
    for name, table in config.divisions.items():
        place = f"{path}, under [divisions.{name:.60}]"
        _check_division(place, name, table, divisions)
        own = check_settings(place, table, DivisionConfig)
        divisions[normalize("NFC", name)] = own.model_dump(exclude_unset=True)
    config = config.model_copy(update={"divisions": divisions})
    for name, own in config.by_division().items():
        if own.mixed and own.players != 4:
            raise ArenaError(f"{path}: the division {name} is mixed, so it needs players = 4.")
        times = [datetime.fromisoformat(text) for text in (own.opens, own.closes) if text]
        if len(times) == 2 and times[0] >= times[1]:
            raise ArenaError(f"{path}: the division {name} closes before it opens.")
    return config


def _check_provider(path: Path, config: Config) -> None:
    missing = [key for key in _OF_THE_PROVIDER if not getattr(config, key)]
    if len(missing) == len(_OF_THE_PROVIDER):
        return
    if missing:
        raise ArenaError(f"{path}: a sign-in provider also needs {' and '.join(missing)}.")
    has_proxy = config.behind_tls_proxy or (config.public_address and not config.tls_certificate)
    if has_proxy and not config.public_url:
        raise ArenaError(
            f"{path}: behind a proxy, a sign-in provider needs public_url, to send people back to."
        )


def _check_division(place: str, name: str, keys: Iterable[str], earlier: Iterable[str]) -> None:
    if not _DIVISION_NAME.fullmatch(normalize("NFC", name)):
        raise ArenaError(f"{place}: a division's name is up to 40 letters, digits, - and _.")
    if name_key(name) in map(name_key, earlier):
        raise ArenaError(f"{place}: another division has that name, apart from its letter case.")
    for key in map(plain_key, keys):
        if key in Config.model_fields and key not in DivisionConfig.model_fields:
            raise ArenaError(f'{place}: "{key}" is for the whole site. Put it above any [table].')


def _new_file_text(remembered: Mapping[str, Any]) -> str:
    text = _HEADING
    defaults = Config().model_dump(exclude={"divisions"})
    for key in ["title", *(key for key in defaults if key != "title")]:
        if key in _COMMENTS:
            text += f"\n## {_COMMENTS[key]}\n"
        if remembered.get(key, defaults[key]) != defaults[key]:
            text += tomlkit.dumps({key: remembered[key]})
        else:
            text += "# " + tomlkit.dumps({key: "30s" if key == "reserve" else defaults[key]})
    if divisions := remembered.get("divisions"):
        return f"{text}\n{tomlkit.dumps({'divisions': divisions})}"
    return text + _DIVISIONS
