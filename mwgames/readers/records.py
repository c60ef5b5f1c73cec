"""One record a line: forecasts, match logs, edge lists."""

from dataclasses import dataclass

import numpy as np

from mwgames.core.arrays import Indices, Vector
from mwgames.errors import InputError
from mwgames.readers.numbers import exact
from mwgames.readers.options import ReadOptions
from mwgames.readers.sheet import Sheet


@dataclass(eq=False)
class Records:
    names: list[str] | None
    columns: list[list[str]]
    notes: list[str]

    def __len__(self) -> int:
        return len(self.columns[0])

    @property
    def width(self) -> int:
        """The number of columns. Unlike `columns`, this splits no text."""
        return len(self.columns)

    def find(self, *names: str) -> int | None:
        """The column with the first of these names that the header has, whatever its case."""
        folded = [name.casefold() for name in self.names or ()]
        return next((folded.index(n.casefold()) for n in names if n.casefold() in folded), None)

    def is_numeric(self, k: int) -> bool:
        """Whether most filled cells are numbers, so that a typo is reported by `numbers`."""
        filled = [cell for cell in self.columns[k] if cell]
        return 2 * sum(exact(cell) is not None for cell in filled) > len(filled)

    def numbers(self, k: int) -> Vector:
        """Column k, with NaN for blanks."""
        for i, cell in enumerate(self.columns[k]):
            if cell and exact(cell) is None:
                raise InputError(f"{self.place(i, k)}: {cell!r} is not a number.")
        return np.array([float(exact(c) or 0) if c else np.nan for c in self.columns[k]])

    def codes(self, *ks: int) -> tuple[list[str], list[Indices]]:
        """The distinct texts of these columns, and each column as indices into them."""
        index: dict[str, int] = {}
        codes = [np.array([index.setdefault(c, len(index)) for c in self.columns[k]]) for k in ks]
        return list(index), codes

    def place(self, i: int, k: int) -> str:
        return f"line {i + 1 + (self.names is not None)}, column {k + 1}"


def to_records(sheet: Sheet, options: ReadOptions) -> Records:
    first, *rest = sheet.rows
    header = options.header
    if header is None:
        header = all(exact(c) is None and all(r[k] != c for r in rest) for k, c in enumerate(first))
    body = rest if header else sheet.rows
    return Records(first if header else None, [list(c) for c in zip(*body, strict=True)], [])
