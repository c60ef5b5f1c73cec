"""A labelled table of numbers, however the file laid it out."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from mwgames.core.arrays import Matrix
from mwgames.errors import InputError
from mwgames.readers.numbers import complaint, exact, pair


@dataclass(eq=False)
class Table:
    values: Matrix  # NaN where blank; `fill` is not applied
    row_labels: list[str]  # empty where the file has none
    col_labels: list[str]
    notes: list[str]
    place: Callable[[int, int], str]  # where a value is in the file
    fractions: Callable[[Fraction], list[list[Fraction]]]  # as typed, given the value of blanks


def exact_payoff(cell: str, decimal: str, blank: Fraction) -> Fraction:
    """The row player's payoff in a cell that has been read once already."""
    if (number := exact(cell, decimal)) is not None:
        return number
    if payoffs := pair(cell, decimal):
        return payoffs[0]
    if any(map(str.isdigit, cell)):
        raise InputError(complaint(cell, decimal))
    return blank
