"""Players' results as a table that may have blanks, with its columns matched to its rows."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from mwgames.core.arrays import Matrix
from mwgames.errors import InputError
from mwgames.text import counted, printable


@dataclass(frozen=True, eq=False)
class Grid:
    values: Matrix  # NaN where blank
    row_labels: list[str]  # empty where there are none
    col_labels: list[str]
    notes: list[str]

    @property
    def players(self) -> list[str]:
        return self.row_labels or [f"P{i + 1}" for i in range(len(self.values))]

    def transposed(self) -> "Grid":
        return Grid(self.values.T, self.col_labels, self.row_labels, self.notes)

    def square(self) -> "Grid":
        """The table with one list of players, in the order of the rows, on both sides."""
        (m, n), rows, cols = self.values.shape, self.row_labels, self.col_labels
        notes = self.notes
        if rows and cols and rows != cols:
            keys = [[" ".join(name.casefold().split()) for name in side] for side in (rows, cols)]
            if any(len(set(side)) < len(side) for side in keys):
                keys = [rows, cols]
            if not set(keys[0]).isdisjoint(keys[1]):
                return self._matched(*keys)
            notes = [*notes, "took the columns in the rows' order, since none is named like a row"]
        if m != n:
            raise InputError(
                f"A table of match-ups has the same players as rows and as columns; this one has"
                f" {counted(m, 'row')} and {counted(n, 'column')}. For scores on tasks use --tasks,"
                " and for a general game `mwgames solve`. A log needs a column named winner."
            )
        return Grid(self.values, rows or cols, rows or cols, notes)

    def _matched(self, rows: list[str], cols: list[str]) -> "Grid":
        for side in (rows, cols):
            name, count = Counter(side).most_common(1)[0]
            if count > 1:
                raise InputError(
                    f"{count} players are called {printable(name, 30)}, so columns cannot be"
                    " matched to rows. Give each a name of its own."
                )
        index = {key: k for k, key in enumerate(dict.fromkeys(rows + cols))}
        extra = [
            name for name, key in zip(self.col_labels, cols, strict=True) if index[key] >= len(rows)
        ]
        values = np.full((len(index), len(index)), np.nan)
        values[: len(rows), [index[key] for key in cols]] = self.values
        absent = set(rows) - set(cols)
        if (extra or absent) and not self._is_partial(values, bool(extra and absent)):
            lone = [name for name, key in zip(self.row_labels, rows, strict=True) if key in absent]
            faults = [f"row {printable(name, 30)} has no column" for name in lone[:2]]
            faults += [f"column {printable(name, 30)} has no row" for name in extra[:2]]
            raise InputError(
                f"Rows and columns must name the same players, but {' and '.join(faults)}. Correct"
                " the names; or for a general game use `mwgames solve`, and for tasks --tasks."
            )
        labels = self.row_labels + extra
        return replace(self, values=values, row_labels=labels, col_labels=labels)

    def _is_partial(self, square: Matrix, both_ways: bool) -> bool:
        """Whether blanks, not a misspelling, explain the names that only one side has.

        A list of pairs that gives each pair once leaves its first player without a column, and its
        last without a row.
        """
        filled, given = ~np.isnan(square), ~np.isnan(self.values)
        if both_ways:
            used = given.any(axis=0).all() and given.any(axis=1).all()
            return bool(used and not (filled & filled.T).any())
        return given.size - np.count_nonzero(given) > min(given.shape)
