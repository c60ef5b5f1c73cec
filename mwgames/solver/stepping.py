"""Self-play one round at a time, for people who want to watch it."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from mwgames.core.arrays import Vector, to_numpy
from mwgames.core.game import as_game
from mwgames.core.play import Average, Round
from mwgames.errors import require_count
from mwgames.solver.auto.recipe import hedge_rounds
from mwgames.solver.judging import judge
from mwgames.solver.methods import LEARNING_METHODS, Match, check_method


class Step(NamedTuple):
    """One round: the strategies played, their averages so far, and the averages' bounds."""

    round: int
    row_strategy: Vector
    col_strategy: Vector
    row_average: Vector
    col_average: Vector
    lower: float
    upper: float

    @property
    def gap(self) -> float:
        return self.upper - self.lower


def play(
    game: Any,
    method: str = "hedge",
    *,
    rounds: int | None = None,
    eta: float | None = None,
    loss: bool = False,
) -> Iterator[Step]:
    """Yield the rounds that `solve` plays with the same arguments; endless without `rounds`.

    For `auto` these are the rounds of its self-tuning optimistic Hedge, with no finish.
    """
    check_method(method, eta, ("auto", *LEARNING_METHODS))
    require_count("rounds", rounds)
    payoffs = as_game(game).checked(loss)
    if method == "auto":
        endless, average = hedge_rounds(payoffs.exact_workspace(), *payoffs.shape), Average(power=2)
    else:
        match = Match(method, payoffs.shape, payoffs.spread, rounds, eta)
        endless, average = match.rounds_in(payoffs.textbook_workspace()), Average()

    def step(played: Round) -> Step:
        average.add(played)
        proof = judge(payoffs, *average.strategies)
        # Copies, since the learners still hold these arrays.
        x, y = to_numpy(played.x).copy(), to_numpy(played.y).copy()
        return Step(average.rounds, x, y, proof.x, proof.y, *proof.bounds(loss))

    return map(step, islice(endless, rounds))
