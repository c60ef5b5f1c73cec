"""Two payoffs a cell make a zero-sum game only if they always have the same sum."""

from collections.abc import Callable, Iterable
from fractions import Fraction

from mwgames.errors import InputError
from mwgames.text import number

# Pairs that a program computed, such as (0.7, 0.30000000000000004), differ by a float's rounding.
_ROUNDING = Fraction(1, 2**51)

Pair = tuple[Fraction, Fraction]


def constant_sum(pairs: Iterable[tuple[Pair, tuple[int, int]]], place: Callable[..., str]) -> str:
    """The note on pairs with a constant sum. Each comes with its row and column."""
    (first, second), _ = next(rest := iter(pairs))
    total = first + second
    for (a, b), where in rest:
        if a + b != total and not _differ_by_rounding(a + b - total, (first, second, a, b)):
            raise InputError(
                f"{place(*where)}: the payoffs sum to {number(float(a + b), 15)}, but the first "
                f"pair sums to {number(float(total), 15)}. The game is general-sum, not zero-sum "
                "or constant-sum. For the row player's guarantee, keep the first of each pair."
            )
    return f"took the row player's payoffs from pairs that sum to {number(float(total))}"


def _differ_by_rounding(difference: Fraction, payoffs: tuple[Fraction, ...]) -> bool:
    computed = any(payoff.denominator > 10**12 for payoff in payoffs)
    return computed and abs(difference) <= _ROUNDING * sum(map(abs, payoffs))
