"""From a rough answer to a precise one, on payoffs that are in memory."""

from fractions import Fraction

import numpy as np

from mwgames.core.arrays import Indices, Matrix, Vector, uniform
from mwgames.core.certificate import Certificate, certify
from mwgames.core.payoffs.dense import Dense, submatrix
from mwgames.core.referee import Referee
from mwgames.solver.auto import costs
from mwgames.solver.auto.simplex import Simplex
from mwgames.solver.judging import strict_tolerance

_DUST = 1e-14  # a probability this small is nearly always the rounding error of a zero
_EXACT_CELLS = 2500


def finish(payoffs: Matrix, x: Vector, y: Vector, referee: Referee) -> None:
    """Pivot if that will be quick, and take Newton steps first if not. Retry until it is proved."""
    m, n = payoffs.shape
    simplex, plenty = Simplex(payoffs, referee.count), 50 * (m + n)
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
    for _ in range(4):
        if vertex is not None:
            referee.submit(*(np.where(strategy > _DUST, strategy, 0) for strategy in vertex))
            start = referee.submit(*vertex)
        vertex = simplex.solve(start, most=plenty, trusted=True, careful=True)
    if referee.best.gap <= strict_tolerance(Dense(payoffs), referee.best, share=0):
        return  # the tolerance asked for is below the rounding error of the certificate itself
    if m * n <= _EXACT_CELLS:
        _exact(payoffs, referee)
    else:  # near ties can defeat pivoting, but an interior-point method does not notice them
        _newton_to_the_end(payoffs, referee)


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


def _newton_to_the_end(payoffs: Matrix, referee: Referee) -> None:
    from mwgames.solver.auto.newton import newton_steps

    referee.phase = "interior point"
    referee.count()
    for x, y, _, _ in newton_steps(payoffs, *map(uniform, payoffs.shape), shed=False):
        referee.submit(x, y)
        referee.count()


def _exact(payoffs: Matrix, referee: Referee) -> None:
    from mwgames.solver.exact_pivoting import equilibrium

    referee.phase = "exact pivoting"
    referee.count()
    cells = [[Fraction(cell) for cell in row] for row in payoffs.tolist()]
    guess = (np.flatnonzero(strategy).tolist() for strategy in (referee.best.x, referee.best.y))
    _, x, y = equilibrium(cells, *guess)
    referee.submit(np.array(x, dtype=float), np.array(y, dtype=float))
