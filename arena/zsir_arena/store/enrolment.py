"""Enters bots into a store: which are new versions of known bots, and what the rest are called."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

from zsir_arena.bots.built_in import RESERVED, built_in
from zsir_arena.bots.spec import Spec, built_in_label, by_path
from zsir_arena.common.errors import UsageError
from zsir_arena.common.failure import FailureKind
from zsir_arena.common.identity import Entrant, Student
from zsir_arena.common.labels import free_name, name_key, tell_apart, with_id
from zsir_arena.common.notices import say
from zsir_arena.common.same_bot import by_files, by_name, by_origin, by_roster_id, is_same
from zsir_arena.common.system import as_arguments, join_command
from zsir_arena.store.store import Store
from zsir_arena.store.students import keep_students

_DEPTHS = (1, 2, 3)
_Test = Callable[[Spec, Entrant, Entrant], bool]


class FromRoster(NamedTuple):
    """These people came with exported bots: those behind each bot, and their whole roster."""

    by_spec: dict[Spec, list[Student]]
    everybody: list[Student]


def enrol(
    store: Store, given: Mapping[Spec, Entrant], students: FromRoster | None = None
) -> list[Entrant]:
    """Enter these bots. Give the version of each, which is now its bot's current one."""
    others = [e.name for e in (*store.bots.versions(), *given.values()) if e.kind != "built-in"]
    given = {
        s: e._replace(name=built_in_label(s, others)) if s.word else e for s, e in given.items()
    }
    listed = {spec.origin for spec in given if spec.roster_id}
    specs = [
        spec for spec in given if spec.roster_id or _is_named(spec) or spec.origin not in listed
    ]
    chosen = Counter(name_key(given[s].name) for s in specs if _is_named(s) and not s.roster_id)
    if twice := [name for name, times in chosen.items() if times > 1]:
        raise UsageError(f"two bots are given the name {twice[0]}.")

    # A class is shuffled, or its bots' public numbers would follow the students' names.
    bots = store.bots
    in_order = sorted(specs, key=lambda s: (not (_is_named(s) or s.roster_id), s.neutral_name))
    with store.database.writing():
        known, old = {e.bot: e for e in bots.versions() if e.current}, dict[Spec, Entrant]()
        other_params: _Test = partial(_has_other_params, specs, [*known.values()])
        for test, spec in product((_is_entered_again, _has_moved, other_params), in_order):
            found = (e for e in known.values() if spec not in old and test(spec, given[spec], e))
            if same := next(found, None):
                old[spec] = known.pop(same.bot)
        taken = {entrant.name for entrant in bots.versions()}
        names = _names({spec: given[spec] for spec in in_order if spec not in old}, taken)
        taken.update(names.values())

        versions = {}
        for spec in in_order:
            new, before = given[spec], old.get(spec)
            if before and before.hash and spec.missing:  # no reason to forget what it handed in
                versions[spec] = before.id
                continue
            if before:
                bots.describe_bot(before.bot, new.roster_id or before.roster_id, new.origin)
                if name := _new_name(spec, new, before, {*taken, *RESERVED}):
                    bots.rename(before.bot, name)
                    taken.add(name)
            bot = before.bot if before else bots.add_bot(new._replace(name=names[spec]))
            kind = FailureKind.NOT_HANDED_IN if spec.missing else FailureKind.UNUSABLE_FILES
            versions[spec] = bots.add_version(bot, new, failure_kind=kind)
            bots.make_current(versions[spec])
            if any(spec.handed_in):
                bots.note_handed_in(versions[spec], spec.handed_in)
        entered = [bots.version(versions[spec]) for spec in specs]
        if students and students.everybody:
            bot_of = {spec: entrant.bot for spec, entrant in zip(specs, entered, strict=True)}
            teams = {bot_of[s]: team for s, team in students.by_spec.items() if s in bot_of}
            keep_students(store, teams, students.everybody)
        noted = set(store.database.setting("unlisted") or []) - {entrant.bot for entrant in entered}
        noted.update(entrant.bot for entrant in _no_longer_listed(store, specs, entered))
        store.database.set("unlisted", sorted(noted))
        return entered


def _new_name(spec: Spec, new: Entrant, old: Entrant, taken: set[str]) -> str | None:
    """Give a known bot's new name, if it gets one.

    A bot that was entered by its path and is now on a class list loses its old name, which may be
    its student's.
    """
    own = new.roster_id and new.name != spec.neutral_name
    if own and free_name(new.name, taken) == new.name:
        return new.name
    by_its_path = spec.neutral_name and not old.roster_id and new.name != old.name
    return free_name(spec.neutral_name, taken) if by_its_path else None


def _no_longer_listed(
    store: Store, specs: Collection[Spec], entered: list[Entrant]
) -> list[Entrant]:
    """List the active bots that a list of ids leaves out, and those whose path has gone."""
    has_ids, given = any(spec.roster_id for spec in specs), {entrant.bot for entrant in entered}
    folders = {Path(spec.origin).parent for spec in specs if spec.roster_id and spec.origin}

    def is_unlisted(entrant: Entrant) -> bool:
        if entrant.roster_id:
            return has_ids
        path = Path(entrant.origin)
        return path.is_absolute() and (
            path.parent in folders or (not _path_of(entrant) and any(s.path for s in specs))
        )

    active = (e for e in store.bots.versions() if e.current and e.state == "active")
    return [e for e in active if e.kind == "hosted" and e.bot not in given and is_unlisted(e)]


def say_unlisted(store: Store) -> None:
    noted = store.database.setting("unlisted") or []
    bots = [
        e for e in store.bots.versions() if e.bot in noted and e.current and e.state == "active"
    ]
    if bots:
        retire = join_command(
            "zsir", "bot", "retire", "--dir", store.folder, *as_arguments(e.name for e in bots)
        )
        say(f"No longer listed, but still played and graded: {', '.join(map(with_id, bots))}.")
        say(f"To retire {'them' if len(bots) > 1 else 'it'}: {retire}")


def _is_named(spec: Spec) -> bool:
    """Say whether the organiser named it. A bot's own name proves nothing: forty may be my-bot."""
    return bool(spec.name or spec.word)


def _is_entered_again(spec: Spec, new: Entrant, old: Entrant) -> bool:
    if old.owner or (new.kind == "built-in") != (old.kind == "built-in"):
        return False
    if new.kind == "built-in":
        names = [built_in_label(spec, []), built_in_label(spec, [spec.word])]
        has_its_name = any(is_same(Entrant(name), old, by_name) for name in names)
        return has_its_name and is_same(new, old, by_origin)
    if new.roster_id:
        return is_same(new, old, by_roster_id if old.roster_id else by_origin)
    return is_same(new, old, by_name if spec.name else by_origin)


def _has_moved(spec: Spec, new: Entrant, old: Entrant) -> bool:
    return is_same(new, old, by_files) and _goes_by_its_path(spec, new, old) and not _path_of(old)


def _has_other_params(
    specs: Collection[Spec], known: Collection[Entrant], spec: Spec, new: Entrant, old: Entrant
) -> bool:
    """Where several settings of one path play side by side, a further one replaces none."""
    path = str(spec.path)
    return (
        _goes_by_its_path(spec, new, old)
        and not spec.command
        and [e for e in known if _path_of(e) == path] == [old]
        and [s for s in specs if s.path == spec.path] == [spec]
    )


def _goes_by_its_path(spec: Spec, new: Entrant, old: Entrant) -> bool:
    if _is_named(spec) or new.roster_id or old.owner or old.kind == "built-in":
        return False
    return old.name in (new.name, *map(spec.name_by_path, _DEPTHS))


def _path_of(entrant: Entrant) -> str | None:
    """Give an entrant's origin without the parameters, if that path still exists."""
    parts = entrant.origin.split(",")
    paths = (",".join(parts[:end]) for end in range(len(parts), 0, -1))
    return next(filter(os.path.exists, paths), None)


def _names(new: Mapping[Spec, Entrant], taken: set[str]) -> dict[Spec, str]:
    """Only a built-in may have a built-in's name."""
    own = {spec: e.name for spec, e in new.items() if spec.word == name_key(e.name)}
    rest = {spec: entrant.name for spec, entrant in new.items() if spec not in own}
    names = tell_apart(own, taken=taken)
    return names | tell_apart(
        rest, *map(by_path, _DEPTHS), taken={*taken, *RESERVED, *names.values()}
    )


def refresh_built_ins(store: Store) -> None:
    """Enter a new version of each built-in that an upgrade has changed."""
    for entrant in store.bots.versions():
        if entrant.kind == "built-in" and entrant.current:
            with store.database.writing():
                now = built_in(entrant.origin, params=entrant.values).entrant
                if now.hash != entrant.hash:
                    store.bots.make_current(store.bots.add_version(entrant.bot, now))
