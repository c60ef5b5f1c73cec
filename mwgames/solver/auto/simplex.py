"""The simplex method, started from strategies that are nearly right."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mwgames.core.arrays import Array, Matrix, Vector
from mwgames.core.certificate import Certificate, certify
from mwgames.solver.auto.tableau import Tableau

_NOISE = 1e-12  # a negative value this small, for its kind, is only rounding


@dataclass
class Simplex:
    """Make the moves in play basic, and perturb the game so that this basis solves it. Then take
    the perturbation away, pivoting whenever a value reaches zero.
    """

    payoffs: Matrix
    count: Callable[[], None]  # called before each pivot

    def solve(
        self, start: Certificate, most: int, trusted: bool = False, careful: bool = False
    ) -> tuple[Vector, Vector] | None:
        """An equilibrium at a vertex, or None if that takes more than `most` pivots.

        A `trusted` start plays very nearly the right moves. `careful` costs a few passes over the
        payoffs, and suits games whose payoffs differ by many orders of magnitude.
        """
        payoffs, x, y = self.payoffs, start.x, start.y
        i, j = int(x.argmax()), int(y.argmax())
        centre = float(x @ start.row_payoffs)
        swing = float(abs(payoffs[i] - centre) @ y + x @ abs(payoffs[:, j] - centre)) or start.gap
        if careful or abs(centre) > 100 * swing or not 1e-30 < swing < 1e30:
            payoffs = payoffs - centre
            payoffs /= swing
            start, swing = certify(payoffs, x, y), 1.0
        tableau = Tableau(payoffs, i, j)
        self._bring_in(tableau, x, y, least=swing * (1e-9 if trusted else 0.01))

        # A typical probability. A move with a huge payoff matters at a far smaller one.
        x_unit: Array = x @ x
        y_unit: Array = y @ y
        if careful:
            reach = abs(payoffs) + swing
            x_unit = np.minimum(x_unit, swing / reach.max(axis=1))
            y_unit = np.minimum(y_unit, swing / reach.max(axis=0))
        margin = 0.1 * start.gap + 1e-7 * swing
        uneven = 1 + 0.05 * np.sin(np.arange(len(x) + len(y)) ** 1.5)  # so that no two values tie
        nearby = tableau.by_move(
            x + 0.02 * x_unit,
            y + 0.02 * y_unit,
            (start.upper + margin) - start.row_payoffs,
            start.col_payoffs - (start.lower - margin),
        )
        tableau.values[1] = uneven * tableau.arrange(nearby)
        noise = _NOISE * tableau.by_move(x_unit, y_unit, swing, swing)
        return tableau.strategies() if self._unperturb(tableau, noise, most) else None

    def _bring_in(self, tableau: Tableau, x: Vector, y: Vector, least: float) -> None:
        """Gaussian elimination on the moves in play, skipping rows that depend on earlier ones."""
        waiting = y / y.max()
        waiting[y.argmax()] = 0
        left = np.count_nonzero(waiting)
        for r in np.argsort(-x, kind="stable")[1 : np.count_nonzero(x)].tolist():
            if not left:
                break
            row = tableau.row(r)
            c = int((abs(row) * waiting).argmax())
            if waiting[c] and abs(row[c]) > least:
                self.count()
                tableau.pivot(r, c, row, tableau.column(c))
                waiting[c], left = 0, left - 1

    def _unperturb(self, tableau: Tableau, noises: Matrix, most: int) -> bool:
        m, moves, noise = tableau.shape[0], tableau.moves, tableau.arrange(noises)
        true, perturbed = tableau.values
        weight = 1e-9  # of the true values within the perturbed ones
        for _ in range(most):
            np.maximum(perturbed, weight * noise, out=perturbed)
            urgency = (true + noise) / perturbed
            k = int(urgency.argmin())
            if not urgency[k] < 0:
                return True
            self.count()
            if true[k] > -100 * noise[k]:  # near the noise, pivots may go round in circles
                noise, noises = 1.1 * noise, 1.1 * noises
            step = -perturbed[k] / true[k]
            perturbed += step * true  # value k is now zero, and would turn negative next
            weight += step
            np.maximum(perturbed, weight * noise, out=perturbed)
            # Its partner is the unknown on the other side that would reach zero first.
            if k < m:
                r, row = k, tableau.row(k)
                c = int((row / perturbed[m:]).argmin())
                column = tableau.column(c)
            else:
                c, column = k - m, tableau.column(k - m)
                r = int((column / perturbed[:m]).argmax())
                row = tableau.row(r)
            perturbed[k] = 0
            tableau.pivot(r, c, row, column)
            noise[r], noise[m + c] = noises[0, moves[r]], noises[1, moves[m + c]]
        return False
