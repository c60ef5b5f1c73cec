"""A game: payoffs to the row player, and a name for every move."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from mwgames.core.arrays import Matrix
from mwgames.errors import InputError
from mwgames.text import counted, printable

MAX_CELLS = 200_000_000
MAX_PAYOFF = 1e300  # so that sums and differences of payoffs stay finite


@dataclass(eq=False, repr=False)
class Game:
    """Rows maximise `payoffs`, columns minimise. Unlabelled moves are named R1, R2, … and C1, …"""

    payoffs: Any
    row_labels: Sequence[str] = ()
    col_labels: Sequence[str] = ()
    notes: Sequence[str] = ()  # what a reader skipped or assumed
    typed: Callable[[], list[list[Fraction]]] | None = None  # the cells exactly as they were typed
    labelled: tuple[bool, bool] = field(init=False)

    def __post_init__(self) -> None:
        self.payoffs = np.asarray(self.payoffs, dtype=float)
        self.labelled = len(self.row_labels) > 0, len(self.col_labels) > 0
        self.row_labels = [str(x) for x in self.row_labels] or [
            f"R{i + 1}" for i in range(self.shape[0])
        ]
        self.col_labels = [str(x) for x in self.col_labels] or [
            f"C{i + 1}" for i in range(self.shape[1])
        ]

    @property
    def shape(self) -> tuple[int, int]:
        return self.payoffs.shape

    def dense(self) -> Matrix:
        """All payoffs, checked to be finite, as a float64 array that must not be written to."""
        if not np.isfinite(self.payoffs).all():
            raise InputError("Payoffs must be finite.")
        return self.payoffs

    def fractions(self) -> list[list[Fraction]]:
        """All payoffs exactly. A float stands for the shortest decimal that gives it: 0.1 is 1/10."""
        if self.typed:
            return self.typed()
        return [[Fraction(str(cell)) for cell in row] for row in self.dense().tolist()]


def as_game(game: Any) -> Game:
    """A Game as it is; lists, arrays, DataFrames and the rest wrapped in one."""
    if isinstance(game, Game):
        return game
    if hasattr(game, "columns"):
        return Game(game.to_numpy(), list(game.index), list(game.columns))
    if isinstance(game, list) and all(isinstance(c, int | Fraction) for r in game for c in r):
        return Game(game, typed=lambda: [[Fraction(c) for c in r] for r in game])
    return Game(game)
