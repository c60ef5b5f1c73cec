"""Whatever a caller passes as payoffs, turned into a matrix or refused with the reason."""

import math
import os
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from pathlib import Path
from typing import Any

import numpy as np

from mwgames.core.arrays import namespace
from mwgames.core.payoffs import kind_of
from mwgames.core.payoffs.dense import Dense
from mwgames.errors import InputError
from mwgames.text import counted, printable


def as_matrix(payoffs: Any) -> Any:
    """A float64 array or, if the payoffs live elsewhere, the same object. Nothing is changed."""
    if isinstance(payoffs, str | bytes | os.PathLike):
        raise InputError("Payoffs must be a table of numbers. To read a file, use mwgames.load.")
    if np.ndarray in type(payoffs).__mro__[1:] and np.any(getattr(payoffs, "mask", False)):
        raise InputError("The array has masked cells. Give them payoffs with its `filled` method.")
    if kind_of(payoffs) not in (Dense, None):
        _require_table(payoffs)
        _require_real(payoffs)
        _require_whole_file(payoffs)
        return payoffs
    try:
        cells = np.asarray(payoffs)
    except ValueError:
        raise _ragged(payoffs) from None
    _require_table(cells)
    if cells.dtype.kind in "OUS":
        cells = _from_objects(np.asarray(payoffs, dtype=object))
    _require_real(cells)
    if cells.dtype == np.float64 or kind_of(cells) is not Dense:
        return cells
    with np.errstate(over="ignore"):  # the infinity is refused later, with its place
        return cells.astype(np.float64)


def as_fractions(payoffs: Any) -> list[list[Fraction]]:
    """Each cell exactly, with a float read as the shortest decimal that gives it."""
    rows = np.asarray(payoffs) if isinstance(payoffs, np.ndarray) else payoffs
    return [[_fraction(cell) for cell in row] for row in rows]


def _fraction(cell: Any) -> Fraction:
    if isinstance(cell, np.integer | np.bool_):
        cell = int(cell)
    return Fraction(cell if isinstance(cell, Rational | Decimal) else str(cell))


def _require_table(matrix: Any) -> None:
    shape = tuple(matrix.shape)
    if 0 in shape:
        raise InputError("The game is empty: it needs at least one row and one column.")
    if len(shape) != 2:
        raise InputError(
            f"Payoffs must be a table of rows and columns, such as [[1, -1], [-1, 1]], but these"
            f" have {counted(len(shape), 'dimension')}."
        )
    if any(map(math.isnan, shape)):
        raise InputError("The Dask array's size is unknown. Call its compute_chunk_sizes() first.")


def _require_real(matrix: Any) -> None:
    dtype = matrix.dtype
    if isinstance(dtype, np.dtype) and not hasattr(matrix, "device"):
        real = dtype.kind in "biuf"
    else:
        real = namespace(matrix).isdtype(dtype, ("bool", "integral", "real floating"))
    if not real:
        raise InputError(f"Payoffs must be real numbers, not {dtype}.")


def _require_whole_file(matrix: Any) -> None:
    """Reading past the end of a mapped file would kill the process."""
    mapping = getattr(matrix, "_mmap", None)
    if mapping is not None and mapping.size() < len(mapping):
        name = printable(Path(matrix.filename).name) if matrix.filename else "The mapped file"
        raise InputError(f"{name} has been cut short since it was opened. Save it again.")


def _from_objects(cells: Any) -> Any:
    """Python's own numbers: fractions, decimals and integers of any size."""
    kinds = set(map(type, cells.flat))
    if strangers := {kind for kind in kinds if not issubclass(kind, Real | Decimal | np.bool_)}:
        (i, j), cell = next(item for item in np.ndenumerate(cells) if type(item[1]) in strangers)
        raise InputError(
            f"The payoff in row {i + 1}, column {j + 1} is {printable(repr(cell), 40)},"
            " not a real number."
        )
    try:
        return cells.astype(np.float64)
    except OverflowError:
        return np.where(abs(cells) > 1e308, np.inf, cells).astype(np.float64)


def _ragged(rows: Any) -> InputError:
    lengths = [len(row) if hasattr(row, "__len__") else 1 for row in rows]
    for i, length in enumerate(lengths):
        if length != lengths[0]:
            return InputError(
                f"Row {i + 1} has {counted(length, 'payoff')} but row 1 has {lengths[0]}."
                " Every row needs one payoff for each column."
            )
    return InputError("Each row must be a list of numbers, with one number in each cell.")
