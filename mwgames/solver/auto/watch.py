"""Watching projected-gradient play: how fast the gap closes, and whether the moves have settled."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from mwgames.core.arrays import Array, Vector, namespace, to_numpy
from mwgames.core.payoffs.base import Workspace
from mwgames.core.play import Round
from mwgames.core.referee import Referee
from mwgames.solver.auto.gradient import gradient_rounds


@dataclass
class Look:
    """How play stands, by its running sums."""

    best: Round  # the better of the last round and the average
    last: Round
    gap: float  # in the user's units
    unit: float  # of the payoffs in the two rounds
    rounds: int
    decay: float  # the gap has lately fallen like rounds ** -decay
    churn: float  # how many moves a round have lately come into play or left it

    def in_play(self) -> tuple[Vector, Vector]:
        """The best strategies, on just the moves that the last round played."""

        def trimmed(best: Array, last: Array) -> Vector:
            last = to_numpy(last)
            return (to_numpy(best) + 1e-3 * last) * (last > 0)

        return trimmed(self.best.x, self.last.x), trimmed(self.best.y, self.last.y)

    @property
    def rounding(self) -> float:
        """The gap below which the running sums say nothing."""
        xp, payoffs = namespace(self.best.x), self.best.row_payoffs
        return 8 * float(xp.finfo(payoffs.dtype).eps) * float(xp.max(abs(payoffs))) * self.unit

    def rounds_to(self, tol: float | None) -> float:
        """How many more rounds the gap will need to reach `tol`, at its present pace."""
        if tol is None:
            return math.inf
        return self.rounds * (min(abs(self.gap) / tol, 1e9) ** (1 / max(self.decay, 0.1)) - 1)


def watch(space: Workspace, start: Round, earlier: Round, referee: Referee) -> Iterator[Look]:
    """Play under the referee, and pause for a look after each twelfth more rounds or so."""
    rounds, before = gradient_rounds(space, start, earlier), start
    played, next_certificate = referee.rounds, 10
    gaps = [(played, start.gap * space.unit)]
    while True:
        referee.phase = "projected gradient"
        stretch = 4 + min(played // 12, 46)
        for _ in range(stretch):
            referee.count()
            last, average = next(rounds)
            referee.pending = partial(getattr, average, "strategies")
        played += stretch
        mean = average.mean_round
        gap, best = min((mean.gap, mean), (last.gap, last), key=lambda pair: pair[0])
        gap *= space.unit
        # A claim to be checked, or a point for the trace.
        if gap <= referee.ceiling or played >= next_certificate:
            referee.submit(best.x, best.y)
            next_certificate = max(100, 3 * played // 2)
        then, old_gap = next((past for past in reversed(gaps) if 2 * past[0] <= played), gaps[0])
        decay = math.log(old_gap / gap) / math.log(played / then) if 0 < gap < old_gap else 0.0
        gaps.append((played, gap))
        changes = _changes(last.x, before.x) + _changes(last.y, before.y)
        before = last
        yield Look(best, last, gap, space.unit, played, decay, float(changes) / stretch)


def _changes(strategy: Array, earlier: Array) -> Array:
    xp = namespace(strategy)
    return xp.sum(abs(xp.sign(strategy) - xp.sign(earlier)))
