"""The certificate: whatever x and y are, min (xᵀA) ≤ value ≤ max (Ay)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mwgames.core.arrays import Vector


@dataclass(frozen=True, eq=False)
class Certificate:
    """Two strategies, and the bounds on the value that they prove."""

    x: Vector
    y: Vector
    col_payoffs: Vector  # x @ A
    row_payoffs: Vector  # A @ y
    guaranteed: float  # by x, whatever the column player does
    conceded: float  # by y, whatever the row player does

    # At an equilibrium, rounding can cross the two sums by a last digit.
    @property
    def lower(self) -> float:
        return min(self.guaranteed, self.conceded)

    @property
    def upper(self) -> float:
        return max(self.guaranteed, self.conceded)

    @property
    def gap(self) -> float:
        return self.upper - self.lower

    @property
    def value(self) -> float:
        return self.lower + self.gap / 2

    def bounds(self, loss: bool) -> tuple[float, float]:
        """Lower and upper, in the sign of the user's cells."""
        return (0 - self.upper, 0 - self.lower) if loss else (self.lower, self.upper)

    def improved_by(self, other: "Certificate") -> "Certificate":
        """Each bound rests on one strategy alone, so keep the better one of each player."""
        rows = other if other.guaranteed >= self.guaranteed else self
        cols = other if other.conceded <= self.conceded else self
        return Certificate(
            rows.x, cols.y, rows.col_payoffs, cols.row_payoffs, rows.guaranteed, cols.conceded
        )


def certify(
    payoffs: Any,
    x: Vector,
    y: Vector,
    least: Callable[[Vector], Any] = np.ndarray.min,
    most: Callable[[Vector], Any] = np.ndarray.max,
) -> Certificate:
    """Recompute the bounds from two float64 strategies, on the user's own payoffs.

    `least` and `most` give the payoff of the column and the row player's best response. In a matrix
    game that is the smallest or largest entry; a game too large to list supplies an oracle.
    """
    col_payoffs, row_payoffs = x @ payoffs, payoffs @ y
    return Certificate(
        x, y, col_payoffs, row_payoffs, float(least(col_payoffs)), float(most(row_payoffs))
    )
