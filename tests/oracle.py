"""Checks that share no code with the package."""

import numpy as np
from scipy.optimize import linprog


def lp_value(A):
    A = np.asarray(A, float)
    m, n = A.shape
    last, bounds = np.r_[np.zeros(n), 1], [(0, None)] * n + [(None, None)]
    return linprog(last, np.c_[A, -np.ones(m)], np.zeros(m), [1 - last], [1], bounds).fun


def assert_certified(A, solution, loss=False):
    """The strategies are strategies, and the bounds are the ones that they prove."""
    A = np.asarray(A, float)
    x, y = solution.row_strategy, solution.col_strategy
    for strategy in (x, y):
        assert strategy.dtype == np.float64
        assert strategy.min() >= 0
        assert abs(strategy.sum() - 1) < 1e-14
    lower, upper = ((A @ y).min(), (x @ A).max()) if loss else ((x @ A).min(), (A @ y).max())
    rounding = 1e-14 * max((x @ abs(A)).max(), (abs(A) @ y).max())
    assert abs(solution.lower - lower) <= rounding
    assert abs(solution.upper - upper) <= rounding
    assert solution.lower <= solution.value <= solution.upper


def random_game(seed, largest):
    """Games of the kinds that trouble solvers: ties, copies, low rank, smoothness, heavy tails."""
    rng = np.random.default_rng(seed)
    m, n = rng.integers(1, largest, 2)
    normal, small = rng.normal(size=(m, n)), rng.integers(-2, 3, (m, n)).astype(float)
    low_rank = rng.integers(-3, 4, (m, 2)) @ rng.integers(-3, 4, (2, n))
    square = rng.integers(-2, 3, (m, m)).astype(float)
    kinds = [
        normal,
        small,
        (normal > 1).astype(float),
        square - square.T,
        low_rank.astype(float),
        low_rank + 1e-8 * normal,
        normal[rng.integers(m, size=m)][:, rng.integers(n, size=n)],
        np.exp(-30 * np.subtract.outer(np.linspace(0, 1, m), np.linspace(0, 1, n)) ** 2),
        rng.standard_cauchy((m, n)),
    ]
    return kinds[seed % len(kinds)]


def stiff_game(n):
    """Faint noise under too many large singular values to deflate: self-play gets nowhere."""
    rng = np.random.default_rng(0)
    return rng.normal(size=(n, 40)) @ rng.normal(size=(40, n)) + rng.normal(0, 0.003, (n, n))
