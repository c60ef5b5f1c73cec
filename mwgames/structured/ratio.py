"""Optimisation to within a ratio, for problems whose value is positive."""

from collections.abc import Callable

from mwgames.core.arrays import Array
from mwgames.core.certificate import Certificate
from mwgames.core.referee import Budget, Progress, Referee
from mwgames.errors import InputError, require_positive


def require_ratio(ratio: float) -> None:
    require_positive("ratio", ratio or 0)
    if ratio <= 1:
        raise InputError(f"ratio must be above 1: for an answer within 1%, 1.01. It is {ratio!r}.")


def ratio_referee(
    judge: Callable[[Array, Array], Certificate],
    ratio: float,
    time_limit: float | None,
    progress: Progress | None,
) -> Referee:
    """A referee who stops once upper ≤ ratio × lower."""
    require_ratio(ratio)
    budget = Budget(time_limit=time_limit)
    return Referee(judge, lambda proof: (ratio - 1) * proof.lower, budget, progress)
