"""The equilibrium of greatest entropy: it commits to no more than optimal play demands."""

import math
from dataclasses import replace
from time import perf_counter
from typing import Any

import numpy as np

from mwgames.analysis.corners import from_corners
from mwgames.analysis.spreading import spread_out
from mwgames.core.certificate import Certificate, certify
from mwgames.core.game import Game, as_game
from mwgames.core.payoffs.base import Payoffs
from mwgames.core.referee import Budget, Progress, TracePoint
from mwgames.core.solution import Solution
from mwgames.errors import InputError
from mwgames.solver.front import solve
from mwgames.solver.judging import AUTO_SHARE, strict_tolerance

METHOD = "max-entropy"
MAX_CELLS = 25_000_000

# How far a slack may exceed the error and still count as a tie. A near tie taken for a true one
# shows in the certificate, and then the next is tried.
_REACHES = (1e7, 1e3, 10.0, 1.0)
# Ties are told to within a few roundings, so the floor of the tolerance must allow for as many.
_ROUNDINGS = 8


def max_entropy(
    game: Any,
    *,
    tol: float | None = None,
    time_limit: float | None = None,
    loss: bool = False,
    progress: Progress | None = None,
) -> Solution:
    """Among each player's optimal strategies, find the one of greatest entropy.

    It plays every move that any equilibrium plays, and does not depend on the order of the moves.
    Ties show only at full precision, so a loose `tol` saves no time. If the time runs out first,
    the result is an ordinary solution that has not `converged`, under its own `method`.
    """
    Budget(tol, None, time_limit)  # checks both
    began, game = perf_counter(), _held_whole(as_game(game))
    deadline = began + (time_limit or math.inf)

    def tick() -> None:
        if perf_counter() > deadline:
            raise TimeoutError

    def meets_tolerance(proof: Certificate) -> bool:
        return proof.gap <= min(default_tolerance(payoffs, proof), tol or math.inf)

    def spread(start: Solution) -> Certificate:
        known = certify(payoffs, start.row_strategy, start.col_strategy)
        # Spreading may multiply the error, so begin well inside the tolerance.
        if known.gap > (finer := min(tol or math.inf, default_tolerance(payoffs, known, 1e-3))):
            left = time_limit and max(deadline - perf_counter(), 1e-9)
            again = solve(game, tol=finer or None, time_limit=left, loss=loss)
            if again.outcome == "interrupted":
                raise KeyboardInterrupt
            known = known.improved_by(certify(payoffs, again.row_strategy, again.col_strategy))
        tries = []
        for reach in _REACHES:
            with np.errstate(all="ignore"):  # an overflow spoils a proposal, never a certificate
                tries.append(proof := spread_out(payoffs.whole(), known, reach, tick))
            if meets_tolerance(proof):
                return proof
        return min(tries, key=lambda tried: tried.gap)

    payoffs = game.checked(loss)
    start = solve(game, time_limit=time_limit, loss=loss, progress=progress)
    if not start.converged:
        return start
    try:
        proof = spread(start)
        sure = from_corners(payoffs.whole(), tick)
        if sure and not (meets_tolerance(proof) and _agree(proof, sure)):
            proof = sure
    except TimeoutError:
        return replace(start, tol=None, outcome="time limit")
    except KeyboardInterrupt:
        return replace(start, tol=None, outcome="interrupted")
    tol = tol or default_tolerance(payoffs, proof)
    lower, upper = proof.bounds(loss)
    last = TracePoint(start.rounds, METHOD, lower, upper, perf_counter() - began)
    return replace(
        start,
        lower=lower,
        upper=upper,
        tol=tol,
        outcome="converged" if proof.gap <= tol else "stalled",
        trace=(*start.trace, last),
        row_strategy=proof.x,
        col_strategy=proof.y,
        method=METHOD,
    )


def default_tolerance(payoffs: Payoffs, proof: Certificate, part: float = 1.0) -> float:
    """That of `solve`, or a `part` of it, above a slightly higher floor."""
    return _ROUNDINGS * strict_tolerance(payoffs, proof, part * AUTO_SHARE / _ROUNDINGS)


def _agree(spread: Certificate, mixed: Certificate) -> bool:
    """Mixing exact corners is surer than spreading, which has more digits when it is right."""
    return np.allclose(np.r_[spread.x, spread.y], np.r_[mixed.x, mixed.y], rtol=1e-3, atol=0)


def _held_whole(game: Game) -> Game:
    m, n = game.shape
    if m * n > MAX_CELLS:
        raise InputError(
            f"The maximum-entropy equilibrium is limited to {MAX_CELLS:,} cells, and this game is"
            f" {m:,} × {n:,}. A plain solve has no such limit."
        )
    if type(game.payoffs) is np.ndarray and game.payoffs.dtype == np.float64:
        return game
    return Game(game.dense(), game.row_labels, game.col_labels)
