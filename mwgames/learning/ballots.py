"""Labels, and counting weighted votes so that a tie is a true tie."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np

from mwgames.errors import InputError
from mwgames.learning.checks import is_blank, unmasked

Label = Any  # a word or a number; None for a blank


def as_labels(name: str, values: Any, count: int) -> list[Label]:
    """A row of labels, with None for NaN and for empty text."""
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise InputError(f"{name} must be a list of {count} labels, not {values!r}.")
    labels = [as_label(value) for value in unmasked(values)]
    if len(labels) != count:
        raise InputError(f"{name} must hold {count} labels, not {len(labels)}.")
    return labels


def as_label(value: Any) -> Label:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str):
        return value or None
    if isinstance(value, int):
        return value
    if is_blank(value):
        return None
    if not isinstance(value, Real):
        raise InputError(f"A label must be a word or a number, not {value!r}.")
    return None if value != value else value


def label_order(label: Label) -> tuple[Any, ...]:
    """Numbers by size, then words by alphabet."""
    return (1, label.casefold(), label) if isinstance(label, str) else (0, label)


def tally(advice: Iterable[Label], weights: Iterable[Any]) -> dict[Hashable, Any]:
    """The weight behind each label."""
    totals: dict[Hashable, Any] = {}
    for label, weight in zip(advice, weights, strict=True):
        if label is not None:
            totals[label] = totals.get(label, 0) + weight
    return totals


def compare_exactly(ours: Iterable[int], theirs: Iterable[int], beta: Fraction) -> int:
    """The sign of Σ β^m over our voters' mistakes m, less the same sum over theirs."""
    counts = Counter(ours)
    counts.subtract(theirs)
    rest = sum(map(abs, counts.values()))
    lead, level = Fraction(0), 0  # the difference so far is lead × β^level
    for mistakes in sorted(m for m in counts if counts[m]):
        if lead:
            if abs(lead) > 2 * rest * float(beta) ** (mistakes - level):
                break  # the rest cannot change the sign, and its powers may be huge
            lead /= beta ** (mistakes - level)
        lead, level = lead + counts[mistakes], mistakes
        rest -= abs(counts[mistakes])
    return (lead > 0) - (lead < 0)
