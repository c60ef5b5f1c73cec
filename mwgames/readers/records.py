"""One record a line: forecasts, match logs, edge lists, match-ups."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mwgames.core.arrays import Indices, Vector
from mwgames.errors import InputError
from mwgames.readers.fields import Fields
from mwgames.readers.lines import Sheet
from mwgames.readers.numbers import MISSING, NUMBER, classify, complaint, is_number
from mwgames.readers.options import ReadOptions
from mwgames.readers.record_lines import SAMPLE, find_records
from mwgames.readers.scan import plain_numbers


@dataclass(eq=False)
class Records:
    names: list[str] | None  # the header, if there is one
    notes: list[str]
    sheet: Sheet
    options: ReadOptions
    fields: Fields
    lines: Sequence[int]  # where the records lie in the sheet
    used: list[int]  # the fields that are not empty throughout

    def __len__(self) -> int:
        return self.fields.height

    @property
    def width(self) -> int:
        """The number of columns. Unlike `columns`, this splits no text."""
        return len(self.used)

    @cached_property
    def columns(self) -> list[list[str]]:
        """The text of every column. On a long file, `codes` and `numbers` are much quicker."""
        cells = self.fields.cells()
        return [cells[j :: self.fields.width] for j in self.used]

    @cached_property
    def decimal(self) -> str:
        return self.sheet.settle(self.options).decimal or "."

    def find(self, *names: str) -> int | None:
        """The column with the first of these names that the header has, whatever its case."""
        folded = [name.casefold() for name in self.names or ()]
        return next((folded.index(n.casefold()) for n in names if n.casefold() in folded), None)

    def place(self, i: int, k: int) -> str:
        """Where record i's cell in column k is, in the file."""
        return self.sheet.place(self.lines[i], self.used[k])

    def codes(self, *ks: int) -> tuple[list[str], list[Indices]]:
        """The distinct texts of these columns, and each column as indices into them."""
        index: dict[str, int] = {}
        codes = [self.fields.codes(self.used[k], index) for k in ks]
        return list(index), codes

    def is_numeric(self, k: int) -> bool:
        """Whether the filled cells are mostly numbers, so that `numbers` reports a typo."""
        cells = [row[self.used[k]] for row in self._sample]
        if len(self) > SAMPLE and sum(classify(cell)[0] > MISSING for cell in cells) < 10:
            cells = self.codes(k)[0][:SAMPLE]
        filled = [cell for cell in cells if classify(cell)[0] > MISSING]
        return 2 * sum(map(is_number, filled)) > len(filled)

    def numbers(self, k: int) -> Vector:
        """Column k, with NaN for blanks."""
        if k in self._plain_columns:
            return self._plain_columns[k].astype(float)
        texts, (codes,) = self.codes(k)
        kinds, values = np.array([classify(text, self.decimal) for text in texts]).T
        if (kinds > NUMBER).any():
            i = int((kinds > NUMBER)[codes].argmax())
            raise InputError(f"{self.place(i, k)}: {complaint(texts[codes[i]], self.decimal)}")
        return values[codes]

    @cached_property
    def _sample(self) -> list[list[str]]:
        """Cells of records from all over the file."""
        step = -(-len(self) // SAMPLE)
        rows = (self.sheet.cells(i) for i in self.lines[::step])
        return [row + [""] * (self.fields.width - len(row)) for row in rows]

    @cached_property
    def _plain_columns(self) -> dict[int, Vector]:
        """All columns of plain numbers, read in one pass."""
        if len(self) <= SAMPLE:
            return {}
        ks = [k for k in range(self.width) if self.is_numeric(k)]
        text, mark = "\n" + self.fields.data.decode(), self.fields.separator
        if any(not row[self.used[k]] for row in self._sample for k in ks):
            for before, after in (mark, mark), (mark, mark), ("\n", mark), (mark, "\n"):
                text = text.replace(before + after, f"{before}nan{after}")
        lines, columns = text.split("\n")[1:-1], [self.used[k] for k in ks]
        block = plain_numbers(lines, mark, self.decimal, columns) if ks else None
        return {} if block is None else dict(zip(ks, block.T, strict=True))


def to_records(sheet: Sheet, options: ReadOptions) -> Records:
    header = sheet.known.get("header") if options.header is None else options.header
    names, lines, fields, notes = find_records(sheet, header)
    first = sheet.cells(lines[0])
    used = [
        j
        for j in range(fields.width)
        if (names and names[j]) or any(first[j : j + 1]) or fields.holds_anything(j)
    ]
    names = [names[j] for j in used] if names else None
    return Records(names, sheet.notes + notes, sheet, options, fields, lines, used)
