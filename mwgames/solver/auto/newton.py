"""An interior-point method that starts from self-play's answer and sheds moves as it goes.

With the payoffs P shifted so that the value is positive, an equilibrium is a multiple of the x and
y that solve  Py + s = 1,  Pᵀx − t = 1,  x·s = 0,  y·t = 0,  with all four non-negative. Newton's
method is applied to these equations with a shrinking μ in place of each zero.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg import blas, lapack

from mwgames.core.arrays import Matrix, Vector
from mwgames.core.payoffs.dense import submatrix

_MOST_STEPS = 60
# Each is used until it fails: a number type, and the share of the diagonal that is added to it.
_PRECISIONS = ((np.float32, 2e-7), (np.float64, 1e-15), (np.float64, 1e-13), (np.float64, 1e-11))
P_ = dict(mu=0.3, drop=0.9, small=0.05, corr=2, shift=3, f32=0.1, und=0.02)
LOG = []


def newton_steps(
    payoffs: Matrix, x: Vector, y: Vector
) -> Iterator[tuple[Vector, Vector, float, bool]]:
    """After each step, yield both strategies and the gap that they have among the moves kept."""
    m, n = payoffs.shape
    if m > n:  # each step factors a matrix as large as the row player's side
        yield from (
            (x, y, *rest) for y, x, *rest in newton_steps(np.negative(payoffs.T, order="C"), y, x)
        )
        return
    row_payoffs, col_payoffs = _times(payoffs, y), _times(payoffs.T, x)
    lower, upper = col_payoffs.min(), row_payoffs.max()
    gap = upper - lower
    i, j = x.argmax(), y.argmax()
    unit = P_["shift"] * gap + (abs(payoffs[i] - lower) @ y + x @ abs(payoffs[:, j] - lower)) / m
    P = payoffs - (lower - unit)
    P /= unit
    # weights = (x, y) and slacks = (s, t), moved inside so that every product is at least μ.
    weights = np.concatenate([x, y])
    slacks = np.concatenate([upper - row_payoffs, col_payoffs - lower]) / unit
    typical = np.repeat([x @ x, y @ y], [m, n])
    mu = P_["mu"] * (gap / unit) * min(typical)
    slacks = np.maximum(slacks, mu / (weights + typical * 0.3))
    weights = np.maximum(weights, mu / slacks)
    kept, precisions = np.arange(m + n), list(_PRECISIONS)
    shape = m, n
    for _ in range(_MOST_STEPS):
        x, y = weights[:m], weights[m:]
        residual = np.concatenate([1 - _times(P, y), _times(P.T, x) - 1]) - slacks
        while not (step := _newton_step(P, weights, slacks, residual, *precisions[0])):
            precisions.pop(0)
            if not precisions:
                return
        LOG.append((m, len(y), precisions[0][0]))
        weights, slacks, fading = step
        x, y = weights[:m], weights[m:]
        typical = np.repeat([x @ x / x.sum(), y @ y / y.sum()], [m, len(y)])
        unplayed = (fading > P_["drop"]) & (weights < P_["small"] * typical)
        full = np.zeros(sum(shape))
        full[kept] = np.where((fading > 0.5) & (weights < 1e-3 * typical), 0, weights)
        yield (
            full[: shape[0]],
            full[shape[0] :],
            unit * (weights @ slacks) / x.sum() / y.sum(),
            np.count_nonzero((fading > 0.1) & (fading < 0.9)) <= P_["und"] * m,
        )
        if unplayed.mean() > 0.04:
            rows, cols = np.flatnonzero(~unplayed[:m]), np.flatnonzero(~unplayed[m:])
            P, m = submatrix(P, rows, cols), len(rows)
            kept, weights, slacks = kept[~unplayed], weights[~unplayed], slacks[~unplayed]


def _newton_step(
    P: Matrix, weights: Vector, slacks: Vector, residual: Vector, precision: type, ridge: float
) -> tuple[Vector, Vector, Vector] | None:
    """Mehrotra's predictor and corrector; None if this precision is not enough for them."""
    m = P.shape[0]
    solve = _factor(P, weights / slacks, precision, ridge)
    if solve is None:
        return None
    ratio = weights[m:] / slacks[m:]

    def direction(wanted: Vector, residual: Vector) -> tuple[Vector, Vector]:
        """The changes that add `wanted` to each weight × slack, and remove the residual."""
        pushed = wanted[m:] / slacks[m:] - ratio * residual[m:]
        dx = solve(_times(P, pushed) + wanted[:m] / weights[:m] - residual[:m])
        response = _times(P.T, dx)
        dw = np.concatenate([dx, pushed - ratio * response])
        return dw, (wanted - slacks * dw) / weights

    products = weights * slacks
    dw, ds = direction(-products, residual)
    fading = -dw / weights  # tends to 1 for moves that end unplayed, and to 0 for the others
    if precision is np.float32:
        error = (_times(P, dw[m:]) + ds[:m] - residual[:m]) / slacks[:m]
        if not np.abs(error).max() < P_["f32"]:
            return None
    reach = min(1, _reach(weights, dw, slacks, ds))
    mu = products.mean()
    mu *= max(((weights + reach * dw) @ (slacks + reach * ds) / products.sum()) ** 3, 1e-8)
    dw, ds = direction(mu - products - reach * dw * ds, residual)
    reach = _reach(weights, dw, slacks, ds)
    for _ in range(P_["corr"]):
        if reach > 0.9:
            break
        # Gondzio's corrector: aim further, and pull the products that would stray back towards μ.
        further = min(1, 1.3 * reach + 0.2)
        products = (weights + further * dw) * (slacks + further * ds)
        target = max(mu, 0.3 * products.mean())
        wanted = np.maximum(np.clip(products, 0.1 * target, 10 * target) - products, -10 * target)
        extra = direction(wanted, 0 * residual)
        better = _reach(weights, dw + extra[0], slacks, ds + extra[1])
        if better < reach:
            break
        dw, ds, reach = dw + extra[0], ds + extra[1], better
    length = min(1, max(0.95, min(reach, 0.9999)) * reach)
    return weights + length * dw, slacks + length * ds, fading


def _factor(
    P: Matrix, ratios: Vector, precision: type, ridge: float
) -> Callable[[Vector], Vector] | None:
    """A solver for the matrix diag(s/x) + P diag(y/t) Pᵀ, by Cholesky's method."""
    m = P.shape[0]
    scaled = np.empty(P.shape, precision)
    np.multiply(P, np.sqrt(ratios[m:]), out=scaled, casting="same_kind")
    syrk, trsv = blas.get_blas_funcs(("syrk", "trsv"), (scaled,))
    normal = syrk(1.0, scaled.T, trans=1, lower=1)
    diagonal = np.einsum("ii->i", normal)
    diagonal += 1 / ratios[:m] + ridge * diagonal
    potrf = lapack.get_lapack_funcs("potrf", (scaled,))
    root, failed = potrf(normal, lower=1, overwrite_a=1, clean=0)
    if failed:
        return None
    return lambda b: trsv(root, trsv(root, b.astype(precision), lower=1), lower=1, trans=1).astype(
        float
    )


def _reach(weights: Vector, dw: Vector, slacks: Vector, ds: Vector) -> float:
    """How far along a direction everything stays positive."""
    return -1 / min((dw / weights).min(), (ds / slacks).min(), -1e-9)


def _times(matrix: Matrix, vector: Vector) -> Vector:
    # Through SciPy's BLAS like the factorisation: NumPy's has its own threads, which would compete.
    if matrix.flags.f_contiguous:
        return blas.dgemv(1.0, matrix, vector)
    return blas.dgemv(1.0, matrix.T, vector, trans=1)
