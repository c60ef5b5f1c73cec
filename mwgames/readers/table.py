"""A labelled table of numbers."""

from dataclasses import dataclass

import numpy as np

from mwgames.core.arrays import Matrix
from mwgames.readers.numbers import exact
from mwgames.readers.options import ReadOptions
from mwgames.readers.sheet import Sheet


@dataclass(eq=False)
class Table:
    values: Matrix  # NaN where blank; `fill` is not applied
    row_labels: list[str]  # empty where the file has none
    col_labels: list[str]
    notes: list[str]

    def place(self, i: int, j: int) -> str:
        return f"row {i + 1}, column {j + 1}"


def to_table(sheet: Sheet, options: ReadOptions) -> Table:
    rows = sheet.rows
    top = int(exact(rows[0][-1]) is None or not rows[0][0])
    left = int(exact(rows[-1][0]) is None or not rows[0][0])
    values = np.array([[exact(c) for c in row[left:]] for row in rows[top:]], dtype=float)
    row_labels = [row[0] for row in rows[top:]] if left else []
    return Table(values, row_labels, rows[0][-values.shape[1] :] if top else [], [])
