"""Finishing a game that does not fit in memory, on the few moves that matter."""

from collections.abc import Callable

import numpy as np

from mwgames.core.arrays import Indices, Vector
from mwgames.core.certificate import Certificate
from mwgames.core.payoffs.base import Payoffs
from mwgames.core.payoffs.dense import Dense
from mwgames.core.referee import Budget, Referee
from mwgames.solver.judging import auto_referee

_MOST_FETCHES = 30


def finish_subgame(
    payoffs: Payoffs,
    start: Certificate,
    referee: Referee,
    solver: Callable[[Payoffs, Referee], None],
) -> None:
    """Solve the sub-game, admit the moves that do better against its answer, and repeat."""
    m, n = payoffs.shape
    rows, cols = np.flatnonzero(start.x), np.flatnonzero(start.y)
    for _ in range(_MOST_FETCHES):
        growth = min(1.3, (payoffs.room / (len(rows) * len(cols))) ** 0.5)
        size = len(rows) + len(cols)
        rows = _widened(rows, start.row_payoffs, growth, payoffs.room // len(cols))
        cols = _widened(cols, -start.col_payoffs, growth, payoffs.room // len(rows))
        if len(rows) + len(cols) == size:
            return
        referee.phase = "sub-game"
        referee.count()
        block = Dense(payoffs.block(rows, cols))
        inner = auto_referee(block, _what_is_left(referee))
        with inner.running():
            solver(block, inner)
        del block
        referee.rounds += inner.rounds - 1
        x, y = np.zeros(m), np.zeros(n)
        x[rows], y[cols] = inner.best.x, inner.best.y
        start = referee.submit(x, y)
        if inner.outcome == "interrupted":
            referee.stop("interrupted")


def _what_is_left(referee: Referee) -> Budget:
    budget = referee.budget
    return Budget(
        tol=budget.tol and budget.tol / 2,
        rounds=budget.rounds and budget.rounds - referee.rounds + 1,
        time_limit=budget.time_limit and max(referee.seconds_left, 1e-9),
    )


def _widened(moves: Indices, merit: Vector, growth: float, most: int) -> Indices:
    """These moves, and the best of the others."""
    merit = merit.copy()
    merit[moves] = np.inf
    size = min(most, int(growth * len(moves)) + 30)
    return np.sort(np.argsort(-merit, kind="stable")[:size])
