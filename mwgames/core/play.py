"""The self-play loop, and the averages that approach an equilibrium."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from mwgames.core.arrays import Array
from mwgames.core.learners import Learner


class Round(NamedTuple):
    """Both strategies, and what each move would have paid the row player against the other."""

    x: Array
    y: Array
    row_payoffs: Array  # A @ y
    col_payoffs: Array  # x @ A


def self_play(
    payoffs: Any, rows: Learner, cols: Learner, alternate: bool = False
) -> Iterator[Round]:
    """Let two learners play without end on anything that has `A @ y` and `x @ A`.

    They move at the same time or, with `alternate`, the column player sees the row player's
    strategy first.
    """
    while True:
        x, y = rows.strategy, cols.strategy
        col_payoffs = x @ payoffs
        cols.observe(-col_payoffs)
        if alternate:
            y = cols.strategy
        row_payoffs = payoffs @ y
        rows.observe(row_payoffs)
        yield Round(x, y, row_payoffs, col_payoffs)


class Average:
    """The mean of both players' strategies, with round t weighted by t to the given power."""

    def __init__(self, power: int = 0):
        self.rounds = 0
        self._power = power
        self._weight = 0.0
        self._x: Array = 0
        self._y: Array = 0

    def add(self, played: Round) -> None:
        self.rounds += 1
        weight = float(self.rounds**self._power)
        self._weight += weight
        self._x = self._x + weight * played.x
        self._y = self._y + weight * played.y

    @property
    def strategies(self) -> tuple[Array, Array]:
        return self._x / self._weight, self._y / self._weight
