"""Run self-play under a referee, certifying the averages at intervals."""

from collections.abc import Iterator

from mwgames.core.play import Average, Round
from mwgames.core.referee import Referee

# Rounds 1 to 10, then 12, 15, 20, … and their tenfolds: about evenly spaced on a log axis.
_CHECKED = (10, 12, 15, 20, 25, 30, 40, 50, 60, 80)


def checkpoints(sparing: bool = False) -> Iterator[int]:
    """The rounds after which the gap is worth recomputing; fewer where that is costly."""
    yield from (1, 10) if sparing else range(1, 10)
    scale, steps = (10, (10, 20, 50)) if sparing else (1, _CHECKED)
    while True:
        yield from (scale * step for step in steps)
        scale *= 10


def learn(rounds: Iterator[Round], referee: Referee, power: int = 0, sparing: bool = False) -> None:
    """Play until the referee ends the run. The trace shows the averages' own bounds."""
    average = Average(power)

    def strategies() -> tuple:
        return average.strategies

    for checkpoint in checkpoints(sparing):
        while average.rounds < checkpoint:
            referee.count()
            average.add(next(rounds))
            referee.pending = strategies
            if referee.spent:
                break
        latest = referee.submit(*average.strategies, trace_best=False)
        if referee.budget.fixed_rounds and referee.rounds == referee.budget.rounds:
            referee.best = latest  # the textbook's answer, even if an earlier one was luckier
