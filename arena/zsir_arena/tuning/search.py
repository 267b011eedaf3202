"""A tuning's search: SPSA, with probes of far values for what no slope leads to.

SPSA sees only the slope around its centre, so by itself it never leaves a flat stretch. A probe is
a trial in which a far setting plays the centre. One that looks better is played again, and the
centre jumps there once the lead is beyond chance.
"""

from collections import defaultdict
from math import sqrt
from random import Random
from typing import NamedTuple

from zsir_arena.tuning.spsa import Spsa

_LOOK_BACK_EVERY = 8  # trials, with a probe of the place of the last jump
_PROBE_EVERY = 4  # trials, in the first half of the search
_PACE = 1.4  # of SPSA's steps in that half, to make up for the trials that probes take
_PLACES = [n / 32 for n in range(33)]
_FLAT_AFTER = 3  # trials of SPSA in a row that were exact ties
# A probe's lead, in standard errors.
_PROMISING, _CONVINCING = 1.0, 2.5
_MOST_PLAYS = 4  # of one probe


class Plan(NamedTuple):
    """A plan says what a trial tries."""

    changes: tuple[tuple[int, float], ...] = ()
    """A probe moves these parameters, each given by its number, to these places. SPSA has none."""
    jumps: int = 0
    """The centre had jumped this often as the trial began. A later jump outdates its result."""


class Search:
    def __init__(self, spsa: Spsa, seed: str, matches: list[int], plans: dict[int, Plan]) -> None:
        """`matches` and `plans` go by trial. Each new trial's plan is added to `plans`."""
        self.spsa = spsa
        self._seed = seed
        self._matches = matches
        self._plans = plans
        self._results = defaultdict[Plan, list[tuple[float, int]]](list)
        self._to_repeat: list[Plan] = []
        self._beaten = set[Plan]()
        self._jumps = self._ties_in_a_row = 0

    def settings(self, trial: int) -> tuple[list[float], list[float]]:
        """Give the two settings that are to play in this trial."""
        self._plans.pop(trial, None)  # it may have been begun before the tuning was stopped
        plan = self._plans[trial] = self._plan(trial)
        if plan.changes:
            return self._places_of(plan), self.spsa.centre
        return self.spsa.settings(trial, self._seed)

    def learn(self, trial: int, lead: float) -> None:
        """`lead` is by how much of a win the first of that trial's settings did better."""
        plan = self._plans.get(trial, Plan())  # earlier releases kept none, and made no probes
        if plan.jumps != self._jumps:
            self.spsa.stay()
        elif plan.changes:
            self._results[plan].append((lead, self._matches[trial]))
            self._judge(plan)
        else:
            self._ties_in_a_row = 0 if lead else self._ties_in_a_row + 1
            pace = _PACE if trial in self._plans and self._is_early(trial) else 1.0
            self.spsa.learn(trial, self._seed, lead, pace)

    def _is_early(self, trial: int) -> bool:
        return trial < len(self._matches) / 2

    def _judge(self, probe: Plan) -> None:
        evidence = self._evidence(probe)
        if evidence >= _CONVINCING:
            self.spsa.jump_to(self._places_of(probe))
            self._jumps, self._ties_in_a_row, self._to_repeat = self._jumps + 1, 0, []
            return
        self.spsa.stay()
        self._to_repeat = [other for other in self._to_repeat if other != probe]
        if evidence >= _PROMISING and len(self._results[probe]) < _MOST_PLAYS:
            self._to_repeat.append(probe)
            return
        del self._results[probe]  # if it is tried again, the centre will be elsewhere
        if evidence <= -_CONVINCING:
            self._beaten.add(probe)

    def _evidence(self, probe: Plan) -> float:
        """Give a probe's lead in standard errors, one of which is 1 / sqrt(n) for n matches."""
        results = self._results[probe]
        return sum(lead * n for lead, n in results) / sqrt(sum(n for _, n in results))

    def _plan(self, trial: int) -> Plan:
        if self._to_repeat:
            return self._to_repeat.pop(0)
        is_flat = self._ties_in_a_row >= _FLAT_AFTER
        if trial % _PROBE_EVERY == 0 and (is_flat or self._is_early(trial)):
            return self._probe_of_one()
        # SPSA can step off a peak that is narrower than its reach, so it must beat where it landed.
        back = Plan(tuple(enumerate(self.spsa.last_jump)), self._jumps)
        has_left = self._jumps and self.spsa.last_jump != self.spsa.centre
        if has_left and back not in self._beaten and trial % _LOOK_BACK_EVERY == 2:
            return back
        if is_flat and trial % 2:  # parameters may matter only together
            rng = Random(f"{self._seed} probe {trial}")
            return Plan(tuple(enumerate(rng.random() for _ in self.spsa.centre)), self._jumps)
        return Plan((), self._jumps)

    def _probe_of_one(self) -> Plan:
        """Move the least probed parameter as far as can be from where it has been tried."""
        tried = [[place] for place in self.spsa.centre]
        for probe in set(self._plans.values()):
            if len(probe.changes) == 1:
                ((number, place),) = probe.changes
                tried[number].append(place)
        number = min(range(len(tried)), key=lambda n: len(tried[n]))
        place = max(_PLACES, key=lambda new: min(abs(new - old) for old in tried[number]))
        return Plan(((number, place),), self._jumps)

    def _places_of(self, probe: Plan) -> list[float]:
        changes = dict(probe.changes)
        return [changes.get(number, place) for number, place in enumerate(self.spsa.centre)]
