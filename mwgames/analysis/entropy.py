"""The equilibrium of greatest entropy: the one that commits to no more than optimal play demands.

Each player's optimal strategies form a polytope, on which entropy has one maximum. Any equilibrium
rules out the moves that do worse against it; `support` settles the ties that remain, and `gibbs`
spreads the probability over the moves that are left.
"""

from collections.abc import Callable
from dataclasses import replace
from time import perf_counter
from typing import Any

import numpy as np

from mwgames.analysis.gibbs import most_even
from mwgames.analysis.support import Mask, balancing_scales, playable
from mwgames.core.arrays import Matrix, Vector
from mwgames.core.certificate import Certificate, certify
from mwgames.core.game import Game, as_game
from mwgames.core.referee import Budget, Progress, TracePoint
from mwgames.core.solution import Solution
from mwgames.errors import InputError
from mwgames.solver.front import solve
from mwgames.solver.judging import AUTO_SHARE, strict_tolerance

METHOD = "max-entropy"
MAX_CELLS = 25_000_000

_EPSILON = float(np.finfo(float).eps)
# A move whose slack is k times the gap has a probability below 1/k in every equilibrium.
_TIED = 1e7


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
    the result is an ordinary equilibrium that has not `converged`, under its own `method`.
    """
    began = perf_counter()
    Budget(tol, None, time_limit)
    game = as_game(game)
    if game.shape[0] * game.shape[1] > MAX_CELLS:
        raise InputError(
            f"The maximum-entropy equilibrium is limited to {MAX_CELLS:,} cells, and this game is"
            f" {game.shape[0]:,} × {game.shape[1]:,}. A plain solve has no such limit."
        )
    game = Game(game.dense(), game.row_labels, game.col_labels)
    start = solve(game, time_limit=time_limit, loss=loss, progress=progress)
    if not start.converged:
        return start
    payoffs = game.checked(loss)

    def tick() -> None:
        if time_limit is not None and perf_counter() - began > time_limit:
            raise TimeoutError

    try:
        proof = _spread_out(payoffs.whole(), start.row_strategy, start.col_strategy, tick)
    except TimeoutError:
        return replace(start, tol=None, outcome="time limit")
    except KeyboardInterrupt:
        return replace(start, tol=None, outcome="interrupted")
    tol = tol or strict_tolerance(payoffs, proof, AUTO_SHARE)
    lower, upper = (0 - proof.upper, 0 - proof.lower) if loss else (proof.lower, proof.upper)
    return replace(
        start,
        lower=lower,
        upper=upper,
        tol=tol,
        outcome="converged" if proof.gap <= tol else "stalled",
        trace=(
            *start.trace,
            TracePoint(start.rounds, METHOD, lower, upper, perf_counter() - began),
        ),
        row_strategy=proof.x,
        col_strategy=proof.y,
        method=METHOD,
    )


def _spread_out(payoffs: Matrix, x: Vector, y: Vector, tick: Callable[[], None]) -> Certificate:
    """From any equilibrium to the one of greatest entropy."""
    start = certify(payoffs, x, y)
    value, rows, cols = start.value, x > 0, y > 0
    # The sizes of the terms in each move's payoff set the rounding error of its slack.
    row_sizes = np.abs(payoffs[:, cols] - value) @ y[cols]
    col_sizes = x[rows] @ np.abs(payoffs[rows] - value)
    rounding = 4 * _EPSILON * (abs(value) + x @ row_sizes)
    noise = start.gap + float(rounding)
    rows |= value - start.row_payoffs <= _TIED * (noise + _EPSILON * row_sizes)
    cols |= start.col_payoffs - value <= _TIED * (noise + _EPSILON * col_sizes)

    row_excess, col_excess = payoffs[rows] - value, value - payoffs[:, cols].T
    x = _without_dust(x[rows], row_excess, noise)
    y = _without_dust(y[cols], col_excess, noise)
    played_rows, played_cols = x > 0, y > 0
    if not (played_rows.all() and played_cols.all()):
        more_rows, more_cols = playable(row_excess[:, cols], noise, tick)
        played_rows, played_cols = played_rows | more_rows, played_cols | more_cols
    rows[rows], cols[cols] = played_rows, played_cols

    row_strategy, col_strategy = np.zeros(len(rows)), np.zeros(len(cols))
    row_strategy[rows] = _evenest(x[played_rows], row_excess[played_rows], cols, noise, tick)
    col_strategy[cols] = _evenest(y[played_cols], col_excess[played_cols], rows, noise, tick)
    return certify(payoffs, row_strategy, col_strategy)


def _without_dust(strategy: Vector, excess: Matrix, noise: float) -> Vector:
    """Drop tiny probabilities that the guarantee does not need: they prove no move playable."""
    for dust in (1e-8, 1e-11, 1e-14):
        swept = np.where(strategy > dust, strategy, 0.0)
        swept /= swept.sum()
        if (swept @ excess).min() >= -4 * noise:
            return swept
    return strategy


def _evenest(
    optimal: Vector, excess: Matrix, replies: Mask, noise: float, tick: Callable[[], None]
) -> Vector:
    """The mixture of these rows with greatest entropy that guarantees as much as `optimal`.

    Against the `replies` that the opponent may play, all optimal strategies earn the same. Stating
    each constraint relative to `optimal` keeps them consistent, whatever the rounding.
    """
    if len(optimal) == 1:
        return optimal
    earned = optimal @ excess
    equal = _independent(excess[:, replies] - earned[replies], noise)
    if equal.shape[1] >= len(optimal) - 1:
        return optimal
    at_least = excess[:, ~replies] - earned[replies].min()
    return most_even(equal - optimal @ equal, at_least, tick)


def _independent(columns: Matrix, noise: float) -> Matrix:
    """A well-conditioned basis of the columns' span, less the directions that are only noise."""
    columns = np.where(np.abs(columns) > 2 * noise, columns, 0.0)
    rows, cols = balancing_scales(columns)
    left, sizes, right = np.linalg.svd(rows[:, None] * columns * cols, full_matrices=False)
    # What noise in every cell would add to each singular value.
    blur = noise * np.linalg.norm(left.T * rows, axis=1) * np.linalg.norm(right * cols, axis=1)
    return left[:, sizes > 1e-12 + 8 * blur] / rows[:, None]
