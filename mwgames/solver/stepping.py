"""Self-play one round at a time, for people who want to watch it."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from mwgames.core.arrays import Vector, uniform
from mwgames.core.certificate import certify
from mwgames.core.game import as_game
from mwgames.core.play import Average
from mwgames.solver.methods import Match


class Step(NamedTuple):
    """One round: the strategies played, their averages so far, and the averages' bounds."""

    round: int
    row_strategy: Vector
    col_strategy: Vector
    row_average: Vector
    col_average: Vector
    lower: float
    upper: float

    @property
    def gap(self) -> float:
        return self.upper - self.lower


def play(
    game: Any,
    method: str = "hedge",
    *,
    rounds: int | None = None,
    eta: float | None = None,
    loss: bool = False,
) -> Iterator[Step]:
    """Yield the rounds that `solve` plays with the same arguments; endless without `rounds`."""
    A = as_game(game).dense() * (-1 if loss else 1)
    average = Average()
    match = Match(method, A.shape, float(np.ptp(A)), rounds, eta)
    for played in islice(match.rounds(A, *map(uniform, A.shape)), rounds):
        average.add(played)
        proof = certify(A, *average.strategies)
        bounds = (-proof.upper, -proof.lower) if loss else (proof.lower, proof.upper)
        yield Step(average.rounds, played.x, played.y, proof.x, proof.y, *bounds)
