"""An interior-point method that starts from self-play's answer and sheds moves as it goes.

With the payoffs P shifted so that the value is positive, an equilibrium is a multiple of the x and
y that solve  Py + s = 1,  Pᵀx − t = 1,  x·s = 0,  y·t = 0,  with all four non-negative. Newton's
method is applied to these equations with a shrinking μ in place of each zero.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg.blas import dtrsv

from mwgames.core.arrays import Matrix, Vector
from mwgames.core.payoffs.dense import submatrix

_MOST_STEPS = 40


def newton_steps(payoffs: Matrix, x: Vector, y: Vector) -> Iterator[tuple[Vector, Vector, float]]:
    """Yield both strategies and about their gap after each step, until the moves are settled."""
    m, n = shape = payoffs.shape
    if m > n:  # each step factors a matrix as large as the row player's side
        yield from ((x, y, gap) for y, x, gap in newton_steps(-payoffs.T, y, x))
        return
    row_payoffs, col_payoffs = payoffs @ y, x @ payoffs
    lower, upper = col_payoffs.min(), row_payoffs.max()
    swing = abs(payoffs[x.argmax()] - lower) @ y + x @ abs(payoffs[:, y.argmax()] - lower)
    unit = 3 * (upper - lower) + swing / m
    P = payoffs - (lower - unit)
    P /= unit
    del payoffs
    # weights = (x, y) and slacks = (s, t), moved inside so that every product is at least μ.
    weights = np.concatenate([x, y])
    slacks = np.concatenate([upper - row_payoffs, col_payoffs - lower]) / unit
    typical = np.repeat([x @ x, y @ y], [m, n])
    mu = 0.3 * typical.min() * (upper - lower) / unit
    slacks = np.maximum(slacks, mu / (weights + 0.3 * typical))
    weights = np.maximum(weights, mu / slacks)
    kept = np.arange(m + n)
    for _ in range(_MOST_STEPS):
        try:
            weights, slacks, fading = _step(P, weights, slacks)
        except np.linalg.LinAlgError:
            return
        x, y = weights[:m], weights[m:]
        typical = np.repeat([x @ x / x.sum(), y @ y / y.sum()], P.shape)
        settled = np.count_nonzero(abs(fading - 0.5) < 0.4) <= 0.1 * m
        unplayed = (fading > (0.5 if settled else 0.75)) & (weights < 0.25 * typical)
        full = np.zeros(sum(shape))
        full[kept] = weights * ~unplayed if settled else weights
        yield full[: shape[0]], full[shape[0] :], unit * (weights @ slacks) / x.sum() / y.sum()
        if settled:
            return
        if unplayed.mean() > 0.04:
            rows, cols = np.flatnonzero(~unplayed[:m]), np.flatnonzero(~unplayed[m:])
            P, m = submatrix(P, rows, cols), len(rows)
            kept, weights, slacks = kept[~unplayed], weights[~unplayed], slacks[~unplayed]


def _step(P: Matrix, weights: Vector, slacks: Vector) -> tuple[Vector, Vector, Vector]:
    """Mehrotra's predictor and corrector. Also, for each move, how fast it is fading from play."""
    m, ratios, products = P.shape[0], weights / slacks, weights * slacks
    solve = _factor(P, ratios)

    def direction(wanted: Vector, residual: Vector) -> tuple[Vector, Vector]:
        """The changes that add `wanted` to each weight × slack, and remove the residual."""
        pushed = wanted[m:] / slacks[m:] - ratios[m:] * residual[m:]
        dx = solve(P @ pushed + wanted[:m] / weights[:m] - residual[:m])
        dw = np.concatenate([dx, pushed - ratios[m:] * (dx @ P)])
        return dw, (wanted - slacks * dw) / weights

    def reach(dw: Vector, ds: Vector) -> float:
        """How far along a direction everything stays positive."""
        return -1 / min((dw / weights).min(), (ds / slacks).min(), -1e-9)

    residual = np.concatenate([1 - P @ weights[m:], weights[:m] @ P - 1]) - slacks
    dw, ds = direction(-products, residual)
    fading = -dw / weights  # tends to 1 for moves that end unplayed, and to 0 for the others
    length = min(1, reach(dw, ds))
    progress = (weights + length * dw) @ (slacks + length * ds) / products.sum()
    mu = products.mean() * max(progress**3, 1e-8)
    dw, ds = direction(mu - products - length * dw * ds, residual)
    length = reach(dw, ds)
    for _ in range(2):
        if length > 0.9:
            break
        # Gondzio's corrector: aim further, and pull the products that would stray back towards μ.
        further = min(1, 1.3 * length + 0.2)
        ahead = (weights + further * dw) * (slacks + further * ds)
        target = max(mu, 0.3 * ahead.mean())
        pull = np.maximum(np.clip(ahead, 0.1 * target, 10 * target) - ahead, -10 * target)
        more_dw, more_ds = direction(pull, 0 * residual)
        if (longer := reach(dw + more_dw, ds + more_ds)) < length:
            break
        dw, ds, length = dw + more_dw, ds + more_ds, longer
    length = min(1, 0.97 * length)
    return weights + length * dw, slacks + length * ds, fading


def _factor(P: Matrix, ratios: Vector) -> Callable[[Vector], Vector]:
    """A solver for the matrix diag(s/x) + P diag(y/t) Pᵀ, by Cholesky's method."""
    m = P.shape[0]
    scaled = P * np.sqrt(ratios[m:])
    normal = scaled @ scaled.T
    del scaled
    diagonal = np.einsum("ii->i", normal)
    diagonal += 1 / ratios[:m] + 1e-14 * diagonal
    root = np.linalg.cholesky(normal.T).T
    # The heavy work stays in NumPy: SciPy's BLAS has threads of its own, which would compete.
    return lambda b: dtrsv(root, dtrsv(root, b, trans=1))
