"""Says which people from a roster are behind each bot of a store. Only its organiser sees this."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pydantic import TypeAdapter

from zsir_arena.common.identity import Student
from zsir_arena.store.store import Store

_SETTING = "students"


class Students(NamedTuple):
    by_bot: dict[int, list[Student]]
    """The key is an entrant's `bot`. A bot with nobody from a roster behind it is left out."""
    without_bot: list[Student]

    @property
    def everybody(self) -> list[Student]:
        with_bot = (student for team in self.by_bot.values() for student in team)
        return list(dict.fromkeys([*with_bot, *self.without_bot]))


_STUDENTS = TypeAdapter(Students)


def students_of(store: Store, moment: float = math.inf) -> Students:
    """Give the people behind each bot of a ladder's division, a final or a class's tournament.

    Teams are as they were at that moment, and never later than the division's deadline.
    """
    with store.database.reading():
        kept, accounts = _kept(store), _accounts_at(store, moment)
        on_the_ladder = [
            Student(person.roster_id, person.full_name, person.email, accounts.get(person.id, ""))
            for person in store.people.all()
            if person.roster_id
        ]
        teams = defaultdict[str, list[Student]](list)
        for student in on_the_ladder:
            teams[student.account].append(student)
        by_bot = {}
        for entrant in store.bots.versions():
            if entrant.owner and entrant.owner in teams:
                by_bot[entrant.bot] = teams[entrant.owner]
            elif entrant.roster_id and entrant.current:
                name = store.bots.handed_in(entrant).owner
                by_bot[entrant.bot] = [Student(entrant.roster_id, name)]
    return _sorted_out(by_bot | kept.by_bot, [*on_the_ladder, *kept.without_bot])


def _accounts_at(store: Store, moment: float) -> dict[int, str]:
    """Joining another team after the deadline earns nothing, unless one had none before."""
    store = store.before_its_final()
    accounts = store.people.accounts_at(min(moment, store.division.closes or math.inf))
    for account, until in store.calendar.extensions().items():
        for person, its in store.people.accounts_at(min(moment, until)).items():
            if its == account:
                accounts.setdefault(person, account)
    return accounts


def keep_students(
    store: Store, by_bot: Mapping[int, list[Student]], roster: Iterable[Student]
) -> None:
    """Add the people who came to a final with its bots, and the rest of their roster."""
    with store.database.writing():
        kept = _kept(store)
        students = _sorted_out({**kept.by_bot, **by_bot}, [*kept.everybody, *roster])
        store.database.set(_SETTING, students)


def _kept(store: Store) -> Students:
    kept = store.database.setting(_SETTING)
    return _STUDENTS.validate_python(kept) if kept else Students({}, [])


def _sorted_out(by_bot: Mapping[int, list[Student]], roster: Iterable[Student]) -> Students:
    with_bot = {student.id for team in by_bot.values() for student in team}
    others = {student.id: student for student in roster if student.id not in with_bot}
    return Students({bot: team for bot, team in by_bot.items() if team}, list(others.values()))
