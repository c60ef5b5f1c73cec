"""From a rough answer to a precise one, on payoffs that are in memory."""

from contextlib import suppress
from fractions import Fraction

import numpy as np

from mwgames.core.arrays import Indices, Matrix, Vector
from mwgames.core.certificate import Certificate, certify
from mwgames.core.payoffs.dense import Dense, submatrix
from mwgames.core.referee import Referee
from mwgames.solver.auto import costs
from mwgames.solver.auto.simplex import Simplex
from mwgames.solver.judging import strict_tolerance

_DUST = 1e-14  # a probability this small is nearly always the rounding error of a zero
_RETRIES = 6
_EXACT_CELLS = 40_000


def finish(payoffs: Matrix, x: Vector, y: Vector, referee: Referee) -> None:
    """Pivot if that will be quick, and take Newton steps first if not. Retry until it is proved."""
    m, n = payoffs.shape
    simplex, plenty = Simplex(payoffs, referee.count), 20 * (m + n)
    start = certify(payoffs, x / x.sum(), y / y.sum())
    rows, cols = _contenders(start)
    referee.phase = "simplex"
    # If self-play has ruled out next to nothing, it has no basis to suggest.
    clueless = min(m, n) > 200 and np.count_nonzero(x) + np.count_nonzero(y) > 0.9 * (m + n)
    patience = 0 if clueless else int(costs.newton(len(rows), len(cols)) / costs.pivot(m, n))
    vertex = simplex.solve(start, most=patience + 100) if patience else None
    if vertex is None:
        if patience:
            referee.submit(start.x, start.y)  # the trace shows the pivots spent, though in vain
        start = _newton(payoffs, rows, cols, start, referee)
        referee.phase = "simplex"
        vertex = simplex.solve(start, most=plenty, trusted=True)
    # Each retry builds its tableau afresh from the payoffs, at the scale of the gap that is left.
    for retry in range(_RETRIES):
        if vertex is not None:
            referee.submit(*(np.where(strategy > _DUST, strategy, 0) for strategy in vertex))
            start = referee.submit(*vertex)
        elif retry:
            break
        vertex = simplex.solve(start, most=plenty, trusted=True, careful=True)
    # A tolerance below the rounding error of the certificate itself is past all help.
    rounding = strict_tolerance(Dense(payoffs), referee.submit(start.x, start.y), share=0)
    if m * n <= _EXACT_CELLS and referee.best.gap > rounding:
        _exact(payoffs, referee)


def _contenders(start: Certificate) -> tuple[Indices, Indices]:
    """The moves that are played, or come within two gaps of being a best response."""
    rows = (start.x > 0) | (start.row_payoffs > start.lower - start.gap)
    cols = (start.y > 0) | (start.col_payoffs < start.upper + start.gap)
    return np.flatnonzero(rows), np.flatnonzero(cols)


def _newton(
    payoffs: Matrix, rows: Indices, cols: Indices, start: Certificate, referee: Referee
) -> Certificate:
    from mwgames.solver.auto.newton import newton_steps  # SciPy takes a while to import

    referee.phase = "interior point"
    x, y = start.x.copy(), start.y.copy()
    steps = newton_steps(submatrix(payoffs, rows, cols), x[rows], y[cols])
    referee.count()
    for x[rows], y[cols], gap, settled in steps:
        referee.pending = lambda: (x, y)
        if gap <= (referee.budget.tol or 0):
            referee.submit(x, y)
        if settled:
            break
        referee.count()
    return referee.submit(x, y)


def _exact(payoffs: Matrix, referee: Referee) -> None:
    from mwgames.solver.exact_pivoting import equilibrium
    from mwgames.solver.exact_tableau import TooHard

    referee.phase = "exact pivoting"
    referee.count()
    cells = [[Fraction(cell) for cell in row] for row in payoffs.tolist()]
    guess = (np.flatnonzero(strategy).tolist() for strategy in (referee.best.x, referee.best.y))
    with suppress(TooHard):
        _, x, y = equilibrium(cells, *guess)
        referee.submit(np.array(x, dtype=float), np.array(y, dtype=float))
