"""The value and optimal strategies as fractions, proved on the payoffs as they were typed."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from mwgames.core.arrays import Vector
from mwgames.core.game import Game, as_game
from mwgames.solver.exact_pivoting import Equilibrium, WholeGame, whole_equilibrium, whole_game
from mwgames.solver.exact_tableau import Effort, Integers, TooHard
from mwgames.solver.front import solve
from mwgames.text import fraction_text, printable

MAX_EXACT_CELLS = 100_000
_GUESS_SECONDS = 5
_TIE = 1e-7  # of the payoffs in play: a move this near to the best may tie with it exactly


@dataclass(frozen=True, repr=False)
class ExactSolution:
    """An equilibrium whose lower and upper bounds are equal, with no rounding anywhere."""

    value: Fraction
    row_strategy: list[Fraction]
    col_strategy: list[Fraction]
    row_labels: Sequence[str]
    col_labels: Sequence[str]
    loss: bool

    def __repr__(self) -> str:
        row_aim, col_aim = ("minimise", "maximise") if self.loss else ("maximise", "minimise")
        return (
            f"Exact value {fraction_text(self.value)}\n"
            f"  rows {row_aim}: {_mixture(self.row_strategy, self.row_labels)}\n"
            f"  columns {col_aim}: {_mixture(self.col_strategy, self.col_labels)}"
        )


def _mixture(strategy: list[Fraction], labels: Sequence[str]) -> str:
    played = ((label, p) for label, p in zip(labels, strategy, strict=True) if p)
    return ", ".join(f"{printable(label, 30)} {fraction_text(p)}" for label, p in played)


def solve_exact(game: Any, *, loss: bool = False) -> ExactSolution:
    """Solve max_x min_y xᵀAy in rational arithmetic. A payoff of 0.1 is 1/10.

    The floating-point solution suggests which moves are played. If that proves wrong, exact
    pivoting goes on from there. Games of more than 100,000 cells are refused.
    """
    game = as_game(game)
    whole = whole_gains(game, loss)
    value, x, y = guided_equilibrium(whole.cells, Effort())
    value = whole.payoff(value)
    return ExactSolution(-value if loss else value, x, y, game.row_labels, game.col_labels, loss)


def whole_gains(game: Game, loss: bool) -> WholeGame:
    """What the row player gains, in whole numbers."""
    m, n = game.shape
    if m * n > MAX_EXACT_CELLS:
        raise TooHard(
            f"Exact answers are limited to {MAX_EXACT_CELLS:,} cells, and this game has"
            f" {m:,} × {n:,}. Solve it in floating point, which also proves its bounds."
        )
    whole = whole_game(game.fractions())
    if not loss:
        return whole
    most = whole.cells.max()
    return WholeGame(most + 1 - whole.cells, -whole.payoff(most), whole.unit)


def guided_equilibrium(A: Integers, effort: Effort) -> Equilibrium:
    """An exact equilibrium of a game in positive whole numbers, guessed in floating point."""
    # Centred before rounding, so that 10³⁰ and 10³⁰ + 1 stay apart if the game turns on them.
    centred = A - A.min(axis=1).max()
    floats = (centred / (abs(centred).max() or 1)).astype(float)
    guess = solve(floats, time_limit=_GUESS_SECONDS)
    if guess.outcome == "interrupted":
        raise KeyboardInterrupt
    x, y = guess.row_strategy, guess.col_strategy
    tie = _TIE * (x @ abs(floats) @ y)
    rows = _candidates(x, floats @ y, tie)
    return whole_equilibrium(A, rows, _candidates(y, -(x @ floats), tie), effort)


def _candidates(strategy: Vector, gains: Vector, tie: float) -> list[int]:
    """The moves played, likeliest first, and then those that tie with them."""
    order = np.argsort(-strategy, kind="stable")
    return order[((strategy > 0) | (gains >= gains.max() - tie))[order]].tolist()
