"""The default method on payoffs that are too large to hold or to finish whole."""

import math

from mwgames.core.arrays import namespace, uniform
from mwgames.core.payoffs.base import Payoffs, Workspace
from mwgames.core.play import Round
from mwgames.core.referee import Referee
from mwgames.solver.auto.finish import finish
from mwgames.solver.auto.gradient import GradientPlay

MOST_ROUNDS = 5000  # unless the caller gives a tolerance; the leg under way is completed


def play_large(
    payoffs: Payoffs, space: Workspace, first: Round, opening: Round, referee: Referee
) -> None:
    """Play on, and try to finish whenever the moves in play are few enough to fetch."""
    play, precise = GradientPlay(space, opening, first, referee), False
    retry, record, record_round = 0, math.inf, 0
    while referee.budget.tol or referee.rounds < MOST_ROUNDS:
        play.leg()
        fits = 1.2 * math.prod(play.in_play) <= payoffs.room
        if fits and referee.rounds >= retry and play.rounds_to(referee.budget.tol) > 50:
            finish(payoffs, play.hand_over(), referee)
            retry = 2 * referee.rounds
        if play.gap < 0.9 * record:
            record, record_round = play.gap, referee.rounds
        stalled = referee.rounds > 4 * record_round + 200
        if stalled or _lost_in_rounding(play.best):
            if precise:
                break
            # Rounding has the better of single precision, so carry on in double.
            best, space = referee.submit(play.best.x, play.best.y), payoffs.exact_workspace()
            starts = (best.x, best.y), map(uniform, payoffs.shape)
            start, earlier = (Round(x, y, space @ y, x @ space) for x, y in starts)
            play, precise, record = GradientPlay(space, start, earlier, referee), True, math.inf
    referee.submit(play.best.x, play.best.y)


def _lost_in_rounding(position: Round) -> bool:
    xp, payoffs = namespace(position.x), position.row_payoffs
    return position.gap <= 8 * float(xp.finfo(payoffs.dtype).eps) * float(xp.max(abs(payoffs)))
