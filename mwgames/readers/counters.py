"""Telling the columns that date or number the rounds from those of experts."""

import re

import numpy as np

from mwgames.core.arrays import Vector

_ALWAYS = re.compile(r"#|unnamed: 0|index|round|(.*[ _.])?(date|datetime|timestamp|idx|id)")
# An expert may have one of these names too: "week" could be last week's value.
_CALENDAR = re.compile(r"hour|(week)?day|week|month|quarter")
_OFTEN = re.compile(
    r"t|ds|row|step|trial|period|time|epoch|year|(.*[ _.])?(index|round|no|nr|num|number)\.?"
)


def is_counter_name(name: str) -> bool:
    return _ALWAYS.fullmatch(name.casefold()) is not None


def counts_rounds(name: str, column: Vector, first: bool, outcomes: Vector | None) -> bool:
    """Whether a column of numbers dates or numbers the rounds."""
    if np.isin(column, (-1, 0, 1)).all():
        return False  # votes
    steps, whole = np.diff(column), bool((column == np.round(column)).all())
    ordered = bool((steps >= 0).all() or (steps <= 0).all())
    if _CALENDAR.fullmatch(name.casefold()):
        return ordered or (whole and np.isin(steps, (0, 1)).mean() >= 2 / 3)
    if _OFTEN.fullmatch(name.casefold()):
        return ordered
    if not (whole and ordered and steps.any()):
        return False
    counts = column[0] in (0, 1) and (steps == 1).all() and len(column) >= (4 if first else 8)
    dates = first and column.min() >= 1000  # years, day numbers, 20240131, seconds since 1970
    if not (counts or dates):
        return False
    return outcomes is None or not _forecasts(column, outcomes, slack=0.2 if counts else 10)


def _forecasts(column: Vector, outcomes: Vector, slack: float) -> bool:
    """Whether the column's usual error is at most `slack` times the outcomes' usual variation."""
    known = ~np.isnan(outcomes)
    if not known.any():
        return False
    column, outcomes = column[known], outcomes[known]
    variation = np.median(np.abs(outcomes - np.median(outcomes)))
    return bool(np.median(np.abs(column - outcomes)) <= slack * variation)
