"""More games with about n * n cells, written to differ from those in `families`."""

import numpy as np
from numpy.random import Generator

from benchmarks.families import Matrix


def tall(n: int, rng: Generator) -> Matrix:
    """Very many rows against few columns, with skewed payoffs."""
    return rng.exponential(size=(n * 20, n // 20))


def copies(n: int, rng: Generator) -> Matrix:
    """Small whole numbers, with every move there about three times."""
    distinct = rng.integers(-2, 3, (n // 3, n // 3)).astype(float)
    return distinct[np.ix_(rng.integers(n // 3, size=n), rng.integers(n // 3, size=n))]


def heavy_tails(n: int, rng: Generator) -> Matrix:
    """Student's t with two degrees of freedom: a few cells dwarf the rest."""
    return rng.standard_t(2, (n, n))


def tournament(n: int, rng: Generator) -> Matrix:
    """Wins and losses between players of unequal skill: symmetric, with only ±1."""
    skill = rng.normal(size=n) / 4
    upper = np.triu(np.sign(skill[:, None] - skill + rng.logistic(size=(n, n))), 1)
    return upper - upper.T


def waves(n: int, rng: Generator) -> Matrix:
    """A smooth function of two variables on a grid."""
    orders = np.arange(1, 31)
    basis = np.cos(np.pi * np.outer(np.linspace(0, 1, n), orders)) / orders
    return basis @ rng.normal(size=(30, 30)) @ basis.T


def search(n: int, rng: Generator) -> Matrix:
    """A search of boxes with faint cross-detection: every move is played."""
    return np.diag(rng.uniform(1, 3, n)) + rng.uniform(0, 0.01, (n, n))


def near_saddle(n: int, rng: Generator) -> Matrix:
    """Row and column effects plus a little noise: a simplex method needs only a few pivots."""
    return rng.normal(size=(n, 1)) + rng.normal(size=n) + rng.normal(0, 0.3, (n, n))


def distances(n: int, rng: Generator) -> Matrix:
    """One player flees and the other pursues, among points in six dimensions."""
    first, second = rng.normal(size=(2, n, 6))
    squares = (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * first @ second.T
    return np.sqrt(squares)


OTHER_FAMILIES = {
    family.__name__: family
    for family in (tall, copies, heavy_tails, tournament, waves, search, near_saddle, distances)
}
