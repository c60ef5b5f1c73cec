"""The simplex tableau of a game, kept as the payoffs less a few outer products."""

import numpy as np

from mwgames.core.arrays import Array, Matrix, Vector

_PENDING = 64  # pivots whose updates are gathered into one matrix product


class Tableau:
    """Writes m basic unknowns as constants − cells @ (n nonbasic unknowns).

    The column player's problem is min v with s = v − Ay ≥ 0, y ≥ 0 and Σy = 1. Its unknowns are
    numbered by move: s_i is i, and y_j is m + j. `moves` lists the basic ones, then the nonbasic.
    `values` holds the constants, then the rates at which v grows with each nonbasic unknown; the
    rate for s_i is the row player's x_i. If no value is negative, x and y are an equilibrium.
    """

    def __init__(self, payoffs: Matrix, i: int, j: int):
        """Start from row i against column j."""
        self.shape = m, n = payoffs.shape
        self.moves = np.arange(m + n)
        self.moves[i], self.moves[m + j] = m + j, i
        self._cells, self._own_cells = payoffs, False
        self._live = np.ones(m + n)  # 0 for the lines of _cells that a pivot has replaced
        self._updates = np.empty((_PENDING, m + n))  # a column and a row each, side by side
        self._pending = 2
        # v = s_i + (Ay)_i and y_j = 1 − the other y. Substituting both is two outer products.
        column, row = payoffs[:, j], payoffs[i] - payoffs[i, j]
        first, second = self._updates[:2]
        first[:m], first[m:], second[:m], second[m:] = column, 1, 1, row
        first[i], first[m + j], second[i], second[m + j] = -1, 0, 0, 1
        self._live[i] = self._live[m + j] = 0
        # Row 0 holds the true values. Row 1 is for a perturbed copy, which pivots along with them.
        self.values = np.zeros((2, m + n))
        self.values[0, :m], self.values[0, m:] = payoffs[i, j] - column, row
        self.values[0, i] = self.values[0, m + j] = 1

    def row(self, r: int) -> Vector:
        m, updates = self.shape[0], self._updates[: self._pending]
        change = updates[:, r] @ updates[:, m:]
        return self._cells[r] * self._live[m:] - change if self._live[r] else -change

    def column(self, c: int) -> Vector:
        m, updates = self.shape[0], self._updates[: self._pending]
        change = updates[:, m + c] @ updates[:, :m]
        return self._cells[:, c] * self._live[:m] - change if self._live[m + c] else -change

    def pivot(self, r: int, c: int, row: Vector, column: Vector) -> None:
        """Exchange basic unknown r and nonbasic unknown c, given row(r) and column(c)."""
        if self._pending == _PENDING:
            self._flush()
        m, values, moves = self.shape[0], self.values, self.moves
        pivot, k = row[c], m + c
        # The two lines are cleared and written afresh. Updating them would cancel digits.
        self._updates[: self._pending, r] = self._updates[: self._pending, k] = 0
        self._live[r] = self._live[k] = 0
        column[r], row[c] = -1, 1
        row /= pivot
        update = self._updates[self._pending]
        update[:m], update[m:] = column, row
        self._pending += 1
        for line in values:
            entering, leaving = line[r] / pivot, line[k]
            line[r] = line[k] = 0
            line[:m] -= entering * column
            line[m:] -= leaving * row
        moves[r], moves[k] = moves[k], moves[r]

    def by_move(self, x: Array, y: Array, row_slack: Array, col_slack: Array) -> Matrix:
        """Numbers for each move: first where it is basic, then where it is nonbasic."""
        m, table = self.shape[0], np.empty((2, len(self.moves)))
        table[0, :m], table[0, m:], table[1, :m], table[1, m:] = row_slack, y, x, col_slack
        return table

    def arrange(self, by_move: Matrix) -> Vector:
        """Those numbers in the order of `values`."""
        m = self.shape[0]
        return np.concatenate([by_move[0, self.moves[:m]], by_move[1, self.moves[m:]]])

    def strategies(self) -> tuple[Vector, Vector]:
        m = self.shape[0]
        basic = np.arange(len(self.moves)) < m
        weights = np.empty(len(self.moves))
        weights[self.moves] = np.maximum(self.values[0], 0) * (basic == (self.moves >= m))
        return weights[:m], weights[m:]

    def _flush(self) -> None:
        m, n = self.shape
        if not self._own_cells:
            self._cells, self._own_cells = self._cells.copy(), True
        replaced = self._live == 0
        self._cells[replaced[:m]] = self._cells[:, replaced[m:]] = 0
        height = max(1, 200_000 // n)
        for top in range(0, m, height):
            strip = slice(top, min(top + height, m))
            self._cells[strip] -= self._updates[:, strip].T @ self._updates[:, m:]
        self._live[:], self._pending = 1, 0
