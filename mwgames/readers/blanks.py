"""Blank cells: refused, unless the user says what they pay."""

from collections.abc import Callable
from typing import NoReturn

import numpy as np

from mwgames.errors import InputError
from mwgames.readers.options import ReadOptions
from mwgames.text import counted, number


def fill_blanks(
    values: np.ndarray, options: ReadOptions, place: Callable[[int, int], str]
) -> list[str]:
    """Replace each NaN by the value of `fill`, in place, and return the note on it."""
    if not np.isnan(values.min()):
        return []
    blank = np.isnan(values)
    if options.fill is None:
        refuse_blanks(place(*divmod(int(blank.argmax()), values.shape[1])), int(blank.sum()))
    values[blank] = float(options.fill)
    return [f"filled {counted(int(blank.sum()), 'blank cell')} with {number(float(options.fill))}"]


def refuse_blanks(place: str, count: int) -> NoReturn:
    others = f", like {counted(count - 1, 'other cell')}" if count > 1 else ""
    raise InputError(
        f"{place} has no payoff: it is blank or NaN{others}. "
        "Write one, or give blank cells a value with --fill."
    )
