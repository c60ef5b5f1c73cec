"""A table with a line for each of the row player's moves."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import numpy as np

from mwgames.core.arrays import Matrix
from mwgames.errors import InputError
from mwgames.readers.labelled import Table, exact_payoff
from mwgames.readers.layout import Layout, find_layout
from mwgames.readers.limits import check_cells
from mwgames.readers.lines import Sheet
from mwgames.readers.margins import candidates, margin_rows
from mwgames.readers.numbers import MISSING, NUMBER, PAIR, complaint, pair
from mwgames.readers.options import ReadOptions
from mwgames.readers.pairs import constant_sum
from mwgames.readers.scan import Scan, scan_sheet


@dataclass(eq=False)
class _Cells:
    """The way back from a payoff to its text, which outlives the scan."""

    sheet: Sheet
    layout: Layout
    decimal: str

    def place(self, i: int, j: int) -> str:
        layout = self.layout
        place = self.sheet.place(layout.rows[i], layout.cols[j])
        if layout.row_labels and layout.col_labels:
            return f"{place} ({layout.row_labels[i][:40]} against {layout.col_labels[j][:40]})"
        return place

    def row(self, i: int) -> list[str]:
        cells = self.sheet.cells(self.layout.rows[i])
        return [cells[j] if j < len(cells) else "" for j in self.layout.cols.tolist()]

    def fractions(self, blank: Fraction) -> list[list[Fraction]]:
        rows = map(self.row, range(len(self.layout.rows)))
        return [[exact_payoff(cell, self.decimal, blank) for cell in row] for row in rows]


def read_wide(sheet: Sheet, options: ReadOptions) -> Table:
    options = sheet.settle(options)
    scan = scan_sheet(sheet, options.decimal or ".")
    layout = find_layout(scan, options)
    _drop_margins(scan, layout, options.margins)
    check_cells(sheet.name, len(layout.rows), len(layout.cols))
    notes = sheet.notes + ["decimal commas"] * (scan.decimal == ",") + layout.notes
    cells, kinds = _Cells(sheet, layout, scan.decimal), _select(scan.kinds, layout)
    if kinds.max() > PAIR:
        raise _not_a_number(cells, *divmod(int((kinds > PAIR).argmax()), kinds.shape[1]))
    if kinds.max() == PAIR:
        notes.append(_check_pairs(cells, kinds))
    if sheet.separator == "," and options.separator is None:
        _check_commas(cells)
    labels = layout.row_labels, layout.col_labels
    return Table(
        _packed(_values(scan, layout), scan.values), *labels, notes, cells.place, cells.fractions
    )


def _check_commas(cells: _Cells) -> None:
    """Refuse commas that could lie either between numbers or within one."""
    if cells.decimal == "," and len(cells.sheet.cells(cells.layout.rows[0])) == 1:
        raise InputError(
            f"{cells.place(0, 0)} could be one number, or a whole line in quotes. "
            "Remove the quotes, or give --separator comma."
        )
    # Nobody writes a payoff as 000 or 050, unless a comma has cut it off its thousands.
    for i in range(min(len(cells.layout.rows), 1 + 2000 // len(cells.layout.cols))):
        for j, (left, right) in enumerate(pairwise(cells.row(i))):
            if re.fullmatch(r"\D*[1-9][0-9]{0,2},0[0-9][0-9](\.[0-9]*)?\D*", f"{left},{right}"):
                raise InputError(
                    f"{cells.place(i, j)}: '{left},{right}' could be one number or two. If it is "
                    "one, put it in quotes or leave out the comma; if two, give --separator comma."
                )


def _check_pairs(cells: _Cells, kinds: np.ndarray) -> str:
    if (kinds == NUMBER).any():
        i, j = divmod(int((kinds == NUMBER).argmax()), kinds.shape[1])
        raise InputError(f"{cells.place(i, j)} holds one payoff, among pairs. Write both.")
    pairs = (
        (payoffs, (i, j))
        for i in range(len(kinds))
        for j, cell in enumerate(cells.row(i))
        if (payoffs := pair(cell, cells.decimal))
    )
    return constant_sum(pairs, cells.place)


def _select(array: np.ndarray, layout: Layout) -> np.ndarray:
    """The payoffs' part of the scan: a view, where they lie in one block."""
    rows, cols = layout.rows, layout.cols
    if np.ptp(rows) == len(rows) - 1 and np.ptp(cols) == len(cols) - 1:
        return array[rows[0] : rows[-1] + 1, cols[0] : cols[-1] + 1]
    return array[np.ix_(rows, cols)]


def _values(scan: Scan, layout: Layout) -> Matrix:
    values, kinds = _select(scan.values, layout), _select(scan.kinds, layout)
    if kinds.min() <= MISSING or kinds.max() > PAIR:
        values[(kinds <= MISSING) | (kinds > PAIR)] = np.nan
    return values


def _packed(values: Matrix, buffer: Matrix) -> Matrix:
    """A block of the buffer, moved up to its start. That costs less than fresh memory would."""
    if values.flags.c_contiguous:
        return values
    packed = buffer.reshape(-1)[: values.size].reshape(values.shape)
    height = max(1, 2**15 // values.shape[1])
    for top in range(0, len(values), height):
        packed[top : top + height] = values[top : top + height]
    return packed


def _drop_margins(scan: Scan, layout: Layout, told: bool | None) -> None:
    rows, cols = layout.row_labels, layout.col_labels
    if not (candidates(rows) or candidates(cols)):
        return
    values = _values(scan, layout)
    down = margin_rows(scan.sheet.name, values, rows, cols, told)
    across = margin_rows(scan.sheet.name, values.T, cols, rows, told)
    if names := [rows[i] for i in down] + [cols[j] for j in across]:
        layout.notes.append(f"skipped margins ({', '.join(dict.fromkeys(names))})")
    layout.rows, layout.row_labels = np.delete(layout.rows, down), _without(rows, down)
    layout.cols, layout.col_labels = np.delete(layout.cols, across), _without(cols, across)


def _without(labels: list[str], dropped: Sequence[int]) -> list[str]:
    return [label for k, label in enumerate(labels) if k not in dropped]


def _not_a_number(cells: _Cells, i: int, j: int) -> InputError:
    cell, place = cells.row(i)[j], cells.place(i, j)
    message = f"{place}: {complaint(cell, cells.decimal)}"
    if cells.sheet.addresses != "rows":
        if i == 0 and not cells.layout.col_labels:
            message += " If that line names the columns, give --header."
        if j == 0 and not cells.layout.row_labels:
            message += " If that column names the rows, give --labels."
    return InputError(message)
