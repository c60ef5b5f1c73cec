"""Experts' advice: one round a line, one expert a column, and a column of outcomes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np

from mwgames.core.arrays import Matrix, Vector
from mwgames.errors import InputError
from mwgames.readers.columns import Column, choose, columns_of, names_of, offer
from mwgames.readers.counters import counts_rounds
from mwgames.readers.options import ReadOptions
from mwgames.readers.source import Location
from mwgames.text import counted

_MOST_CLASSES = 10  # with more whole numbers than this, the experts are taken to forecast
_TRUTH = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0, "": np.nan}
_INFINITE = {"inf", "-inf", "+inf", "infinity", "-infinity"}  # an expert's fault, to be reported
_MONTH_AND_DAY = ("quarter", "month", "week", "day")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(eq=False)
class Rounds:
    kind: str  # "votes" (labels, None for blanks), "forecasts" or "losses" (numbers, NaN)
    experts: list[str]
    advice: Any
    outcomes: Any = None
    stamps: Column | None = None  # the column that dates the rounds
    notes: list[str] = field(default_factory=list)


def read_rounds(
    source: Location,
    options: ReadOptions,
    kind: str | None = None,
    outcome: str | None = None,
    experts: str | None = None,
    outcome_source: Location | None = None,
) -> Rounds:
    """Read a file, and decide from its cells whether it holds votes or forecasts, unless told.

    `outcome` is a column's name or number, and `experts` a list of those with commas.
    """
    columns, notes = columns_of(source, options, outcome or "outcome")
    target = None
    if kind != "losses":
        target = _outcome_column(columns, options, outcome, outcome_source)
    if target is not None and not target.is_numeric and not target.labels:
        raise InputError(f"The column {target.name} is blank, so there is nothing to learn from.")
    others = [column for column in columns if column is not target]
    chosen = others if experts is None else choose(columns, experts)
    if target in chosen:
        raise InputError("The outcome column cannot also be an expert. Leave it out of --experts.")
    in_words = target is not None and _in_words(target, chosen)
    if experts is None:
        found = _advisers(chosen, target) if target and in_words else _forecasters(chosen, target)
        taken = set(found)
        if options.labels is not None:
            taken = taken - {columns[0]} if options.labels else taken | {columns[0]}
        chosen = [column for column in others if column in taken]
        if skipped := [column for column in others if column not in taken]:
            notes.append(f"Not taken as experts: {names_of(skipped)}. --experts overrides this.")
    if not chosen:
        raise InputError("No column holds an expert's advice. Name the columns with --experts.")
    if target is None:
        rounds = _losses(chosen, options.fill)
    elif in_words:
        rounds = _words(chosen, target, kind)
    else:
        rounds = _numbers(chosen, target, kind, options.fill)
    if columns[0] is not target and columns[0] not in chosen:
        rounds.stamps = columns[0]
        notes += _order_notes(columns[0])
    return replace(rounds, notes=notes + rounds.notes)


def _outcome_column(
    columns: list[Column], options: ReadOptions, outcome: str | None, source: Location | None
) -> Column:
    rounds = len(columns[0].records)
    if source is not None:
        columns, _ = columns_of(source, replace(options, sheet=None), outcome or "outcome")
        if (known := len(columns[0].records)) > rounds:
            raise InputError(f"There are {known:,} outcomes for {counted(rounds, 'round')}.")
        if outcome is None and len(columns) == 1:
            return columns[0]
    if outcome is None and columns[0].records.find("outcome") is None:
        raise InputError(
            f"There is no column named outcome: {offer(columns)}. Choose one with --outcome, "
            "or another file with --outcomes; or use --losses if the cells are losses."
        )
    found = choose(columns, outcome or "outcome")
    if len(found) > 1:
        raise InputError("--outcome takes one column.")
    return found[0]


def _in_words(target: Column, others: Sequence[Column]) -> bool:
    """Whether the advice is words, as opposed to numbers with perhaps a slip among them."""
    if target.is_numeric and not target.has_words:
        return False
    if target.is_numeric:  # such as 1, X, 2
        words = {label for label in target.labels if label.isalpha()}
        return len(target.labels) <= _MOST_CLASSES and any(words & c.labels for c in others)
    return any(not c.is_numeric and c.labels & target.labels for c in others) or not any(
        c.is_numeric and not c.named_as_counter for c in others
    )


def _advisers(columns: list[Column], target: Column) -> list[Column]:
    """The columns that speak of the same labels as the outcome, or as other such columns."""
    columns = [c for c in columns if c.labels]
    labels, known = set(target.labels), 0
    while known < len(labels):
        known = len(labels)
        labels.update(*(c.labels for c in columns if c.labels & labels))
    if len(labels) == 1:  # the other label has not come up, except from those who are always wrong
        return [c for c in columns if len(c.labels) == 1 and not c.named_as_counter]
    found = [c for c in columns if c.labels & labels and not (c.is_numeric and c.named_as_counter)]
    # One who is always wrong may share no label, but stands among the others and always answers.
    return found and found + [
        c
        for c in columns
        if found[0].index < c.index < max(found[-1].index, target.index)
        and not (c.labels & labels or c.is_numeric or c.named_as_counter)
        and len(c.labels) <= min(len(labels), len(c.cells) - 1)
        and None not in c.words({})
    ]


def _forecasters(columns: list[Column], target: Column | None) -> list[Column]:
    """The columns of numbers, less those that date or number the rounds."""
    outcomes = _outcomes(target, len(columns[0].records)) if target and columns else None
    binary = outcomes is not None and np.isin(_distinct(outcomes), (0, 1)).all()
    numeric = {
        c: _values(c)
        for c in columns
        if not c.named_as_counter
        and (c.is_numeric or c.labels & _INFINITE or (binary and _is_truth(c)))
    }
    dating = [c for c in numeric if counts_rounds(c.name, numeric[c], c.index == 0, outcomes)]
    # Beside a year or an hour, a month that is 1 throughout is January, and no vote.
    dating += [
        c
        for c in numeric
        if dating and c.name.casefold() in _MONTH_AND_DAY and (numeric[c] == 1).all()
    ]
    return [c for c in numeric if c not in dating]


def _is_truth(column: Column) -> bool:
    return not column.is_numeric and bool(column.labels) and column.labels <= _TRUTH.keys()


def _values(column: Column) -> Vector:
    """The cells as numbers, where yes is 1 and no is 0."""
    if _is_truth(column):
        return np.array([_TRUTH[(word or "").casefold()] for word in column.words({})])
    return column.numbers


def _outcomes(target: Column, rounds: int) -> Vector:
    """The outcomes as numbers. A second file may end early, at the rounds still to be predicted."""
    values = _values(target)
    return np.pad(values, (0, rounds - len(values)), constant_values=np.nan)


def _table(columns: list[Column], fill: float | None) -> Matrix:
    table = np.array([_values(column) for column in columns]).T
    return table if fill is None else np.nan_to_num(table, nan=fill)


def _losses(columns: list[Column], fill: float | None) -> Rounds:
    for column in columns:
        if fill is None and (blank := np.flatnonzero(np.isnan(column.numbers))).size:
            place = column.records.place(int(blank[0]), column.index)
            raise InputError(f"{place}: the loss is blank. Write it in, or give --fill.")
        if column.name.casefold() == "outcome":
            raise InputError("A table of losses has no outcome column. Leave out --losses.")
    return Rounds("losses", [c.name for c in columns], _table(columns, fill))


def _words(columns: list[Column], target: Column, kind: str | None) -> Rounds:
    if kind == "forecasts":
        raise InputError(
            "The advice is words, which can be voted on but not averaged. Use --method "
            "weighted-majority, halving or randomized, with no --loss; or write numbers."
        )
    spellings: dict[str, str] = {}
    advice = np.array([column.words(spellings) for column in columns], dtype=object).T
    outcomes = target.words(spellings)
    outcomes += [None] * (len(advice) - len(outcomes))
    return Rounds("votes", [column.name for column in columns], advice, outcomes)


def _numbers(columns: list[Column], target: Column, kind: str | None, fill: float | None) -> Rounds:
    names, advice = [c.name for c in columns], _table(columns, fill)
    outcomes = _outcomes(target, len(advice))
    if kind == "forecasts" or (kind is None and not _are_classes(advice, outcomes)):
        return Rounds("forecasts", names, advice, outcomes)
    classes = _distinct(advice)
    if len(classes) > _MOST_CLASSES and (classes % 1).any():
        raise InputError(
            f"Voting needs labels, but the advice holds {len(classes):,} different numbers. "
            "Leave out --method, --beta and --tie to combine them as forecasts."
        )
    return Rounds("votes", names, _as_labels(advice), _as_labels(outcomes).tolist())


def _are_classes(advice: Any, outcomes: Vector) -> bool:
    """A few whole numbers that are small, or that all come up as outcomes."""
    if (advice[:100] % 1 > 0).any():
        return False
    advised, seen = _distinct(advice), _distinct(outcomes)
    classes = np.union1d(advised, seen)
    if len(classes) > _MOST_CLASSES or (classes % 1).any():
        return False
    small = len(classes) <= 5 and classes[0] >= -1 and classes[-1] <= 5
    return bool(small or (np.isin(advised, seen).all() and len(outcomes) >= 2 * len(classes)))


def _distinct(values: Any) -> Vector:
    return np.unique(values[~np.isnan(values)])


def _as_labels(values: Any) -> Any:
    labels = values.astype(object)
    whole = (values % 1 == 0) & (np.abs(values) < 2**53)
    labels[whole] = values[whole].astype(np.int64)
    labels[np.isnan(values)] = None
    return labels


def _order_notes(stamps: Column) -> list[str]:
    dates = stamps.cells
    if (
        _ISO_DATE.match(dates[0])
        and dates[0] > dates[-1]
        and all(a >= b for a, b in pairwise(dates))
    ):
        return ["The dates run backwards, but rounds are played from the top: sort oldest first."]
    return []
