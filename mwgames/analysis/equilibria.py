"""One equilibrium, what each move earns against it, and how many others there are."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from mwgames.analysis.gains import Amount, Gains, as_gains
from mwgames.analysis.saddle import security_levels
from mwgames.core.arrays import Indices, Matrix
from mwgames.core.solution import Solution
from mwgames.solver.exact import guided_equilibrium
from mwgames.solver.exact_pivoting import earnings, invertible_block, numerators
from mwgames.solver.exact_tableau import Effort, Integers, Tableau, TooHard
from mwgames.solver.front import solve

Range: TypeAlias = tuple[Fraction, Fraction]

_EFFORT = 8e6
_SOLVE_SECONDS = 10
_LARGEST_BLOCK = 1200  # whose condition number is worth its cost


@dataclass(frozen=True, eq=False)
class Equilibria:
    """One equilibrium, and the set of all. None marks what the game is too large to settle."""

    value: Amount
    row_strategy: Sequence[Amount]
    col_strategy: Sequence[Amount]
    row_earnings: Sequence[Amount]  # each row's payoff against `col_strategy`
    col_earnings: Sequence[Amount]
    unique: bool | None
    row_ranges: list[Range] | None = None  # the least and most probability of each move
    col_ranges: list[Range] | None = None
    solution: Solution | None = None  # the bounds, when the numbers above are not exact

    @property
    def exact(self) -> bool:
        return self.solution is None


def equilibria(game: Any, *, loss: bool = False) -> Equilibria:
    """An equilibrium, whether it is the only one, and the range of every move's probability."""
    gains = as_gains(game, loss)
    if gains.whole:
        with suppress(TooHard):
            return _exact_equilibria(gains)
    return _float_equilibria(gains)


def _exact_equilibria(gains: Gains) -> Equilibria:
    A = gains.cells
    value, x, y = guided_equilibrium(A, Effort(_EFFORT))
    row_earnings, col_earnings = _against(A, y), _against(A.T, x)
    rows, cols = _best_replies(x, row_earnings, value), _best_replies(y, col_earnings, value)
    ranges = [(p, p) for p in x], [(q, q) for q in y]
    complete = True
    # Otherwise x and y, being vertices, each solve a square system that every optimum must solve.
    if not len(rows) == len(cols) == sum(map(bool, x)) == sum(map(bool, y)):
        m, n = A.shape
        try:
            best = Tableau.at(A, *invertible_block(A, rows, cols), Effort(_EFFORT)).optimal()
            _widen(ranges[0], best.dual().optimal_face(), range(n, n + m), rows)
            _widen(ranges[1], best.optimal_face(), range(n), cols)
        except TooHard:
            complete = False
    several = any(least < most for side in ranges for least, most in side)
    return Equilibria(
        gains.payoff(value),
        x,
        y,
        [gains.payoff(cell) for cell in row_earnings],
        [gains.payoff(cell) for cell in col_earnings],
        False if several else complete or None,
        ranges[0] if complete else None,
        ranges[1] if complete else None,
    )


def _against(A: Integers, strategy: list[Fraction]) -> list[Fraction]:
    weights, total = numerators(strategy)
    return [Fraction(earned, total) for earned in earnings(A, weights)]


def _best_replies(strategy: list[Fraction], earned: list[Fraction], value: Fraction) -> list[int]:
    """The moves that earn the value, those played first. No other is in any equilibrium."""
    tied = [move for move, amount in enumerate(earned) if amount == value]
    return sorted(tied, key=lambda move: not strategy[move])


def _widen(ranges: list[Range], face: Tableau, variables: range, moves: list[int]) -> None:
    """Push each move's probability to both its ends, over one player's optimal strategies."""
    for move in moves:
        for sign in (1, -1):
            if sign == 1 or ranges[move][0] > 0:
                face.effort.spend(face.cells.size + 10 * len(variables) + 10 * len(face.cells))
                face.push(variables[move], sign)
                for k, p in enumerate(face.shares(variables)):
                    ranges[k] = min(ranges[k][0], p), max(ranges[k][1], p)


def _float_equilibria(gains: Gains) -> Equilibria:
    solution = solve(gains.game, loss=gains.loss, time_limit=_SOLVE_SECONDS)
    if solution.outcome == "interrupted":
        raise KeyboardInterrupt
    A, x, y = gains.game.dense(), solution.row_strategy, solution.col_strategy
    rows, cols = np.flatnonzero(x), np.flatnonzero(y)
    unique = None
    if security_levels(gains).saddle_count > 1:
        unique = False
    elif len(rows) == len(cols) <= _LARGEST_BLOCK:
        A_rows, A_cols = gains.scaled[:, cols], -gains.scaled[rows].T
        unique = (_is_pinned(A_rows, rows) and _is_pinned(A_cols, cols)) or None
    earned = (A @ y).tolist(), (x @ A).tolist()
    return Equilibria(solution.value, x.tolist(), y.tolist(), *earned, unique, solution=solution)


def _is_pinned(A: Matrix, rows: Indices) -> bool:
    """Whether one mixture of the columns, using all, makes just these rows the best replies.

    Both margins must exceed what rounding can do to the solution of the square system.
    """
    size = len(rows)
    system = np.block([[A[rows], -np.ones((size, 1))], [np.ones((1, size)), 0]])
    singular = np.linalg.svd(system, compute_uv=False)
    noise = 10 * size * np.finfo(float).eps * singular[0]
    if singular[-1] <= noise:
        return False
    *weights, value = np.linalg.solve(system, np.eye(size + 1)[-1])
    shortfalls = np.delete(value - A @ np.array(weights), rows)
    return bool(min(min(weights), shortfalls.min(initial=1)) > noise / singular[-1])
