"""The default method: learn which moves are played, then solve for their probabilities.

1. Self-tuning optimistic Hedge opens.
2. Projected-gradient play follows, because it sets the weights of poor moves to exactly zero.
3. When more rounds would cost more than they save, the simplex method finishes (`finish`). A game
   too large for that has the sub-game of its moves in play fetched and finished (`subgame`).
"""

import math
from collections.abc import Iterator

import numpy as np

from mwgames.core.arrays import Vector, uniform
from mwgames.core.learners import SelfTuningHedge
from mwgames.core.payoffs.base import Payoffs, Workspace
from mwgames.core.payoffs.dense import Dense
from mwgames.core.play import Average, Round, self_play
from mwgames.core.referee import Referee
from mwgames.solver.auto import costs
from mwgames.solver.auto.finish import finish
from mwgames.solver.auto.subgame import finish_subgame
from mwgames.solver.auto.watch import Look, watch
from mwgames.solver.learn import learn

_OPENING = 4  # rounds
_FEW_MOVES = 40  # with no more than these on one side, pivots are quicker than more rounds
MOST_ROUNDS = 5000  # for a large game, unless the caller gives a tolerance


def solve_auto(payoffs: Payoffs, referee: Referee) -> None:
    m, n = payoffs.shape
    referee.phase = "optimistic hedge"
    if m * n <= payoffs.room and not isinstance(payoffs, Dense):
        payoffs = Dense(payoffs.whole())
    in_memory = isinstance(payoffs, Dense)
    brief = in_memory and min(m, n) <= _FEW_MOVES
    space = payoffs.exact_workspace() if brief else payoffs.quick_workspace()
    rounds = hedge_rounds(space, m, n)
    if referee.budget.fixed_rounds:
        learn(rounds, referee, power=2, sparing=not in_memory)
    first, opening = _open(rounds, referee)
    if brief:
        x, y = (side * (side * len(side) > 0.999) for side in opening[:2])  # the likelier moves
        finish(payoffs.whole(), x, y, referee)
    elif in_memory:
        x, y = _play_until_settled(watch(space, opening, first, referee), referee, m, n)
        del space, rounds, first, opening  # the float32 copy makes way for the tableau
        finish(payoffs.whole(), x, y, referee)
    else:
        _play_large(payoffs, watch(space, opening, first, referee), referee)


def hedge_rounds(space: Workspace, m: int, n: int) -> Iterator[Round]:
    rows, cols = (SelfTuningHedge(space.place(uniform(size))) for size in (m, n))
    return self_play(space, rows, cols, alternate=True)


def _open(rounds: Iterator[Round], referee: Referee) -> tuple[Round, Round]:
    """The first round, and the average of the opening."""
    average = Average(power=2, with_payoffs=True)
    for number in range(1, _OPENING + 1):
        referee.count()
        played = next(rounds)
        average.add(played)
        referee.pending = lambda: average.strategies
        if number == 1:
            first = played
        if number in (1, _OPENING):
            referee.submit(*average.strategies)
    return first, average.mean_round


def _play_until_settled(
    progress: Iterator[Look], referee: Referee, m: int, n: int
) -> tuple[Vector, Vector]:
    """Play while that is the cheaper way to the tolerance, or saves more pivots than it costs."""
    pivots_a_round = costs.gradient_round(m, n) / costs.pivot(m, n)
    for look in progress:
        x, y = look.in_play()
        moves = min(np.count_nonzero(x), np.count_nonzero(y))
        # Finishing takes a pivot for each move in play, and a few for each that is still wrong.
        rounds_to_finish = 1.2 * moves / pivots_a_round
        if look.rounds_to(referee.budget.tol) < rounds_to_finish:
            continue
        if referee.rounds > 0.6 * rounds_to_finish or 3 * look.churn < pivots_a_round:
            break
    referee.submit(look.best.x, look.best.y)
    return x, y


def _play_large(payoffs: Payoffs, progress: Iterator[Look], referee: Referee) -> None:
    """Play on, and try the sub-game whenever the moves in play are few enough to fetch."""
    retry, record, record_round, exact = 0, math.inf, 0, False
    while referee.budget.tol or referee.rounds < MOST_ROUNDS:
        look = next(progress)
        if referee.rounds >= retry and look.rounds_to(referee.budget.tol) > 50:
            x, y = look.in_play()
            if 1.2 * np.count_nonzero(x) * np.count_nonzero(y) <= payoffs.room:
                finish_subgame(payoffs, referee.submit(x, y), referee, solve_auto)
                retry = 2 * referee.rounds
        if look.gap < 0.9 * record:
            record, record_round = look.gap, referee.rounds
        if look.gap <= look.rounding or referee.rounds > 3 * record_round + 200:
            best = referee.submit(look.best.x, look.best.y)
            if exact:
                return
            # Rounding has the better of single precision, so carry on in double.
            space, exact, record = payoffs.exact_workspace(), True, math.inf
            start, other = (
                Round(x, y, space @ y, x @ space)
                for x, y in ((best.x, best.y), map(uniform, payoffs.shape))
            )
            progress = watch(space, start, other, referee)
    referee.submit(look.best.x, look.best.y)
