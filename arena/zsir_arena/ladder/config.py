"""Reads ladder.toml, a ladder's settings, and writes the commented defaults."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import tomlkit
from pydantic import AfterValidator, Field

from zsir_arena.common.clock import Clock
from zsir_arena.common.errors import ArenaError
from zsir_arena.common.format import Format
from zsir_arena.common.output import writing_whole
from zsir_arena.common.quantities import (
    LARGEST_BOT,
    SIZE_FORM,
    TIME_FORM,
    parse_seconds,
    parse_size,
)
from zsir_arena.common.settings import Settings, read_settings
from zsir_arena.transport.address import Tls

CONFIG = "ladder.toml"
# A restored backup may be on another machine. The store remembers every other setting.
_OF_THE_MACHINE = {
    "listen",
    "web",
    "public_address",
    "tls_certificate",
    "tls_key",
    "behind_tls_proxy",
}

_HEADING = """\
# This ladder's settings, read when it starts. Each line shows the default: take away its # to
# change it. Paths start from this folder.

"""
_COMMENTS = {  # in a new file, each goes above this setting
    "players": "The game. The format is fixed once matches have been played; the clock is not.",
    "reserve": "By default 30s where remote bots play, so that they can reconnect, and else 5s.",
    "built_ins": "Who plays. With four players only hosted bots do: partners could share hands.",
    "settled_within": "A version rests once it is rated to this many Elo, or has had most_matches.",
    "bots_per_account": "For each account. A remote bot with a new version counts as a submission.",
    "memory": "For each hosted bot. base_env names the Python environment that bots run on.",
    "remote_tables": "How many matches with a remote bot may be under way.",
    "listen": "Addresses. Beyond loopback they need a certificate, or a proxy that provides TLS.",
    "public_address": "What the join page tells authors to dial, if not its host and that port.",
}


def _time(text: str) -> str:
    if (seconds := parse_seconds(text)) is None or seconds > 86_400:
        raise ValueError(f"it is {TIME_FORM}, of at most 24h, not {text!r}")
    return text


def _size(text: str) -> str:
    if parse_size(text) is None:
        raise ValueError(f"it is {SIZE_FORM}, not {text!r}")
    return text


_Time = Annotated[str, AfterValidator(_time), Field(description=TIME_FORM)]
_Size = Annotated[str, AfterValidator(_size), Field(description=SIZE_FORM)]
_Text = Annotated[str, Field(description="text in quotes")]
_Count = Annotated[int, Field(gt=0, description="a whole number above 0")]
_Switch = Annotated[bool, Field(description="true or false")]


class Config(Settings):
    title: _Text = "Zsírozás ladder"
    players: Annotated[Literal[2, 4], Field(description="2 or 4")] = 2
    target: Annotated[Literal[1, 5, 10], Field(description="1, 5 or 10")] = 1
    move_time: _Time = "1s"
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
    memory: _Size = "1GiB"
    max_size: _Size = LARGEST_BOT
    base_env: _Text = ""
    remote_tables: _Count = 100
    listen: _Text = "127.0.0.1:7470"
    web: _Text = "127.0.0.1:7480"
    tls_certificate: _Text = ""
    tls_key: _Text = ""
    behind_tls_proxy: _Switch = False
    public_address: _Text = ""

    @property
    def admits_remote_bots(self) -> bool:
        return self.remote_bots and self.players == 2

    @property
    def format(self) -> Format:
        reserve = self.reserve or ("30s" if self.admits_remote_bots else "5s")
        move, spare = (round((parse_seconds(t) or 0) * 1000) for t in (self.move_time, reserve))
        return Format(self.players, self.target, Clock(move, spare))

    @property
    def memory_bytes(self) -> int:
        return parse_size(self.memory) or 0

    @property
    def max_bytes(self) -> int:
        return parse_size(self.max_size) or 0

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


def load_config(folder: Path, remembered: Mapping[str, Any] = {}) -> Config:
    """Read the folder's ladder.toml, and first write one if there is none.

    A new file has the `remembered` settings, and the defaults of all others as comments.
    """
    path = folder / CONFIG
    if not path.exists():
        with writing_whole(path) as draft:
            draft.write_text(_new_file_text(remembered), encoding="utf-8")
    config = read_settings(path, Config)
    if not config.format.clock.move_time_ms:
        raise ArenaError(f'{path}: "move_time" is at least 1ms.')
    return config


def _new_file_text(remembered: Mapping[str, Any]) -> str:
    text = _HEADING
    for key, default in Config().model_dump().items():
        if key in _COMMENTS:
            text += f"\n## {_COMMENTS[key]}\n"
        if remembered.get(key, default) != default:
            text += tomlkit.dumps({key: remembered[key]})
        else:
            text += "# " + tomlkit.dumps({key: "30s" if key == "reserve" else default})
    return text
