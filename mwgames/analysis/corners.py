"""The equilibrium of greatest entropy, as a mixture of exact corners of the optimal strategies.

Beside a huge penalty, probabilities too small for float64 to weigh can decide which moves tie.
Exact pivoting is not misled, and any mixture of optimal strategies is optimal.
"""

from collections.abc import Callable

import numpy as np

from mwgames.analysis.equilibria import Face, optimal_faces
from mwgames.core.arrays import Matrix, Vector
from mwgames.core.certificate import Certificate, certify
from mwgames.core.game import Game
from mwgames.core.weights import exponential_weights
from mwgames.solver.exact import whole_gains
from mwgames.solver.exact_tableau import TooHard

_MOST_CELLS = 2_500
_LOPSIDED = 1e4  # times the spread that the usual step between payoffs would give
_MOST_STEPS = 20_000
_SETTLED = 1e-12  # of entropy still to be gained


def from_corners(payoffs: Matrix, tick: Callable[[], None]) -> Certificate | None:
    """None unless the game is small, has a huge payoff, and shows its ties exactly."""
    if payoffs.size > _MOST_CELLS or not _suits(np.unique(payoffs)):
        return None
    try:
        faces = optimal_faces(whole_gains(Game(payoffs), loss=False).cells)
        x, y = (_evenest(face, tick) for face in faces)
    except TooHard:
        return None
    return certify(payoffs, x, y)


def _suits(levels: Vector) -> bool:
    """Payoffs with all of float64's digits were computed, and rounding may have broken ties."""
    steps = np.sort(np.diff(levels))
    if not len(steps) or steps.mean() / _LOPSIDED < steps[(len(steps) - 1) // 2]:
        return False
    return all(float(f"{level:.15g}") == level for level in levels)


def _evenest(face: Face, tick: Callable[[], None]) -> Vector:
    """Mix the corners at hand, and add the one that entropy rises towards, until none is new."""
    corners = dict.fromkeys(face.corner({move: 1}) for move in face.moves)
    while True:
        tick()
        x = _best_mixture(np.array(list(corners), float))
        slopes = _surprise(x)
        corner = face.corner({move: int(2**50 * slopes[move]) for move in face.moves})
        if corner in corners or (np.array(corner, float) - x) @ slopes <= _SETTLED:
            return x
        corners[corner] = None


def _best_mixture(corners: Matrix) -> Vector:
    """Blahut–Arimoto: Hedge over the corners, each gaining the entropy's slope towards it."""
    scores = np.zeros(len(corners))
    for _ in range(_MOST_STEPS):
        weights = exponential_weights(scores)
        x: Vector = weights @ corners
        gains = corners @ _surprise(x)
        gains -= weights @ gains
        if gains.max() <= _SETTLED:
            break
        scores += gains
    return x


def _surprise(x: Vector) -> Vector:
    return -np.log(np.clip(x, np.finfo(float).tiny, 1))
