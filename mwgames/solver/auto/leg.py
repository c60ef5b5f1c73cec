"""One leg of projected-gradient self-play, with a rate that tunes itself."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from mwgames.core.arrays import Array, dot_for, namespace
from mwgames.core.learners import ProjectedGradient
from mwgames.core.payoffs.base import Workspace
from mwgames.core.play import Round, self_play
from mwgames.solver.auto.metric import TINY, Metric

_SAFETY = 0.65  # the share of the largest stable rate that is used


@dataclass
class Pace:
    """The rate, which carries over from leg to leg."""

    rate: Array
    rounds: int = 0

    @classmethod
    def between(cls, now: Round, then: Round, rows: Metric, cols: Metric) -> "Pace":
        """Begin near the inverse of how strongly payoffs have responded to strategies so far."""
        xp = namespace(now.x)
        dx, dy, du, dv = (new - old for new, old in zip(now, then, strict=True))
        du, dv = du - xp.sum(du) / du.shape[0], dv - xp.sum(dv) / dv.shape[0]
        response = xp.sum(du * du * rows.stride) + xp.sum(dv * dv * cols.stride)
        distance = rows.length(dx) + cols.length(dy)
        return cls(_SAFETY * xp.sqrt((distance + TINY) / (response + TINY)))


def leg_rounds(
    space: Workspace, x: Array, y: Array, rows: Metric, cols: Metric, pace: Pace, settled: bool
) -> Iterator[Round]:
    """Rounds from x and y. Once the moves in play have `settled`, steps can be taken cheaply."""
    xp, dot = namespace(x), dot_for(x)
    row_player = ProjectedGradient(x / xp.sum(x), partial(rows.step, settled=settled), pace.rate)
    col_player = ProjectedGradient(y, partial(cols.step, settled=settled), pace.rate, True)
    last = None
    for now in self_play(space, row_player, col_player, alternate=True):
        pace.rounds += 1
        yield now
        if last:
            # Play is stable while rate × 2 |Δxᵀ A Δy| stays below |Δx|² + |Δy|².
            dx = now.x - last.x
            distance = rows.length(dx) + cols.length(now.y - last.y)
            coupling = abs(dot(dx, now.row_payoffs - last.row_payoffs))
            safe = (distance + TINY) / (coupling * (2 / _SAFETY) + TINY)
            pace.rate = xp.minimum(safe, pace.rate * (1 + pace.rounds**-0.6))
            row_player.rate = col_player.rate = pace.rate
        last = now
