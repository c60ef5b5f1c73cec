"""What each player can guarantee without mixing, and the saddle points where the two meet."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from mwgames.analysis.gains import Amount, as_gains


@dataclass(frozen=True)
class SecurityLevels:
    """maximin ≤ value ≤ minimax, in the user's units and sign."""

    row_worst: list[Amount]  # each row's minimum; with `loss`, its maximum
    col_worst: list[Amount]
    safest_rows: list[int]  # those whose worst case is best
    safest_cols: list[int]
    maximin: Amount
    minimax: Amount

    @property
    def saddle_count(self) -> int:
        return len(self.safest_rows) * len(self.safest_cols) * (self.maximin == self.minimax)

    def saddles(self) -> Iterator[tuple[int, int]]:
        """When the two levels meet, every safest row and safest column cross at a saddle point."""
        return product(self.safest_rows if self.saddle_count else [], self.safest_cols)


def security_levels(game: Any, *, loss: bool = False) -> SecurityLevels:
    """The worst case of every move, and the best of those for each player."""
    gains = as_gains(game, loss)
    minima, maxima = gains.cells.min(axis=1), gains.cells.max(axis=0)
    floor, ceiling = minima.max(), maxima.min()
    return SecurityLevels(
        [gains.payoff(cell) for cell in minima],
        [gains.payoff(cell) for cell in maxima],
        np.flatnonzero(minima == floor).tolist(),
        np.flatnonzero(maxima == ceiling).tolist(),
        *sorted([gains.payoff(floor), gains.payoff(ceiling)]),
    )


def saddle_points(game: Any, *, loss: bool = False) -> list[tuple[int, int]]:
    """Every (row, column), counted from 0, from which neither player gains by moving alone."""
    return list(security_levels(game, loss=loss).saddles())
