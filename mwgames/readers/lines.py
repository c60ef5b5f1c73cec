"""Lines of cells: what text files, workbooks and JSON all become before they are understood."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from mwgames.core.arrays import Indices
from mwgames.errors import InputError
from mwgames.readers.cells import SPACES, choose_separator, is_comment, split
from mwgames.readers.numbers import decimal_evidence
from mwgames.readers.options import ReadOptions

_SEPARATOR_LINE = re.compile(rb'"?sep=([^\n0-9.\-"\x80-\xff])"?[;,\t]*(?=\n)', re.IGNORECASE)
_QUOTED = re.compile(rb'(?:^|(?<=[,;\t|]))"(?:[^"]|"")*+"(?=[,;\t|]|$)|\n', re.MULTILINE)
_LISTED_ROW = re.compile(rb"^[ \[]*[\[(]([^][()\n]*)[\])][ \],]*$", re.MULTILINE)
_BARE_PAIR = re.compile(r"-?[0-9.]+,-[0-9.]+")  # no label, and no number with a decimal comma
_ALL_BUT_QUOTES = bytes(set(range(256)) - set(b'"\n'))


@dataclass(eq=False)
class Sheet:
    name: str
    data: bytes  # UTF-8; each row is one line, and ends in a line feed
    separator: str
    notes: list[str] = field(default_factory=list)
    known: dict[str, Any] = field(default_factory=dict)  # options that the format itself settles
    addresses: str = "lines"  # how places are named: lines, cells (B3) or rows

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def starts(self) -> Indices:
        """The offset of every line, and of the end."""
        data, step = np.frombuffer(self.data, np.uint8), 2**20
        ends = (np.flatnonzero(data[at : at + step] == 10) + at for at in range(0, len(data), step))
        return np.concatenate([[-1], *ends]) + 1

    def text(self, start: int, stop: int) -> str:
        """These lines, without the last line feed."""
        return self.data[self.starts[start] : self.starts[stop] - 1].decode()

    def cells(self, i: int) -> list[str]:
        """The cells of line i; none for a comment."""
        line = self.text(i, i + 1)
        return [] if self.addresses != "rows" and is_comment(line) else split(line, self.separator)

    def cell(self, i: int, j: int) -> str:
        line = self.text(i, i + 1)
        if j == 0 and not re.match(r' *["(\[]|[ \t]', line):  # a label needs no other cell split
            line = line[: line.find(self.separator) + 1 or None]
        cells = split(line, self.separator)
        return cells[j] if j < len(cells) else ""

    def filled_rows(self) -> Iterator[tuple[int, list[str]]]:
        """The index and cells of each line that holds something."""
        return ((i, cells) for i in range(len(self)) if any(cells := self.cells(i)))

    def first_rows(self, count: int) -> list[tuple[int, list[str]]]:
        """So many filled rows, or fewer if they are long."""
        rows, cells_left = [], 25 * count
        for i, cells in islice(self.filled_rows(), count):
            rows.append((i, cells))
            cells_left -= len(cells)
            if cells_left < 0 and len(rows) > 10:
                break
        return rows

    def line_name(self, i: int) -> str:
        return f"{'line' if self.addresses == 'lines' else 'row'} {i + 1}"

    def skipped(self, lines: Sequence[int], where: str) -> list[str]:
        """The note, if any, that these lines were left out."""
        if not lines:
            return []
        more = f" and {len(lines) - 1:,} more" if len(lines) > 1 else ""
        return [f"skipped {self.line_name(lines[0])}{more} {where}"]

    def place(self, i: int, j: int | None = None) -> str:
        """Where a line or a cell is, as the user's editor or spreadsheet shows it."""
        if j is None:
            return f"{self.name}, {self.line_name(i)}"
        if self.addresses == "cells":
            return f"{self.name}, cell {_letters(j)}{i + 1}"
        if self.addresses == "rows":  # labels that the format keeps apart are not counted
            i, j = i - bool(self.known.get("header")), j - bool(self.known.get("labels"))
        return f"{self.place(i)}, column {j + 1}"

    def settle(self, options: ReadOptions) -> ReadOptions:
        """The options, completed by what the format knows, and with the decimal mark decided."""
        known = {key: value for key, value in self.known.items() if getattr(options, key) is None}
        options = replace(options, **known)
        return options if options.decimal else replace(options, decimal=self._decimal)

    @cached_property
    def _decimal(self) -> str:
        if self.separator == ",":
            if b'"' not in self.data or not re.search(rb'"[^",\n]*[0-9],[0-9]', self.data):
                return "."
        elif b"," not in self.data and (self.separator != ";" or b"." not in self.data):
            return "."
        # Labels such as "1.5" or "3,0" mislead, so the edges speak only if nothing else does.
        mark, doubtful = decimal_evidence(self._marked_cells(skip=1))
        if mark is None:
            mark, doubtful = decimal_evidence(self._marked_cells(skip=0))
        doubtful = [cell for cell in doubtful if "," in cell or self.separator == ";"]
        if mark or not doubtful or (self.separator == "," and self._groups_thousands(doubtful)):
            return mark or "."
        cell = doubtful[0]
        i, cells = next((i, cells) for i, cells in self.filled_rows() if cell in cells)
        raise InputError(
            f"{self.place(i, cells.index(cell))}: the mark in {cell!r} could set off decimals or "
            "thousands, and no other cell shows which. Give --decimal point or --decimal comma."
        )

    def _marked_cells(self, skip: int) -> Iterator[str]:
        for k, (_, cells) in enumerate(self.filled_rows()):
            edge = len(cells) if k < skip else skip
            yield from filter(_BARE_PAIR.fullmatch, cells[:edge])
            yield from (cell for cell in cells[edge:] if "." in cell or "," in cell)

    def _groups_thousands(self, doubtful: list[str]) -> bool:
        """A program that writes 500 with no decimals does not write one as "1,000"."""
        rows = [cells[1:] for _, cells in islice(self.filled_rows(), 1, 50)]
        bare = any(cell.lstrip("-").isdigit() for cells in rows for cell in cells)
        return bare and any(cell.endswith("0") for cell in doubtful)


def text_sheet(name: str, data: bytes, separator: str | None) -> Sheet:
    """The sheet in a file of UTF-8 text."""
    if not data.endswith(b"\n"):
        data += b"\n"
    if told := _SEPARATOR_LINE.match(data):
        separator, data = separator or told[1].decode(), data[told.end() :]
    sheet = Sheet(name, _without_brackets(_one_line_a_row(data)), separator or ",")
    ends = sorted({*range(len(sheet))[:24], *range(len(sheet))[-8:], len(sheet) // 2})
    lines = [line for i in ends if (line := sheet.text(i, i + 1)).strip() and not is_comment(line)]
    if separator is None:
        sheet.separator = choose_separator(name, lines)
    if sheet.separator == SPACES and (labelled := _with_labels_quoted(sheet.data, lines)):
        return Sheet(name, labelled, SPACES)
    if sheet.separator != ";" and any(line.endswith(";") for line in lines):  # as MATLAB ends rows
        return Sheet(name, sheet.data.replace(b";\n", b"\n"), sheet.separator)
    return sheet


def joined(rows: Iterable[Sequence[str]]) -> bytes:
    """Cells as the data of a sheet whose separator is the tab."""
    return "".join("\t".join(row) + "\n" for row in rows).encode(errors="replace")


def quoted(text: object) -> str:
    """Any text as one cell for `joined`."""
    return '"' + re.sub(r"[\t\r\n]+", " ", str(text)).replace('"', '""') + '"'


def _one_line_a_row(data: bytes) -> bytes:
    """Line breaks within quotes become spaces. Empty lines after the row keep the numbering."""
    if b'"' not in data or b'"' not in data.translate(None, _ALL_BUT_QUOTES).replace(b'""', b""):
        return data
    owed = 0

    def flatten(found: re.Match[bytes]) -> bytes:
        nonlocal owed
        if found[0] == b"\n":
            ends, owed = b"\n" * (1 + owed), 0
            return ends
        if re.search(rb"[0-9]\n", found[0]) and re.search(rb"[,;\t|] *-?[0-9]", found[0]):
            return found[0]  # rows of numbers between two stray quotes
        owed += found[0].count(b"\n")
        return found[0].replace(b"\n", b" ")

    return _QUOTED.sub(flatten, data)


def _without_brackets(data: bytes) -> bytes:
    """Rows as Python and NumPy print them, [1 2] or ('a', 'b', 3), lose their wrapping."""
    first = _LISTED_ROW.match(data) if data.find(b"\n") < 2**20 else None
    if not first or (data.startswith(b"(") and first[1].count(b",") < 2):
        return data
    return re.sub(rb"'([^'\"\n]*)'", rb'"\1"', _LISTED_ROW.sub(rb"\1", data))


def _with_labels_quoted(data: bytes, lines: list[str]) -> bytes | None:
    """Where cells end under their names, as pandas prints them, all to the left is one label."""
    if len(lines) < 2 or not re.match(r" {4,}[^\W\d]", lines[0]) or b'"' in data:
        return None
    ends, *others = ([word.end() for word in re.finditer(r"\S+", line)] for line in lines)
    labels = [line.rsplit(None, len(ends))[0] for line in lines[1:]]
    aligned = len(ends) > 1 and all(other[-len(ends) :] == ends for other in others)
    worded = all(label[0].isalpha() and "  " not in label for label in labels)
    if not (aligned and worded and any(" " in label for label in labels)):
        return None
    return re.sub(rb"(?m)^([^ #\n].{0,200}?)(?=(?: ++\S++){%d} *$)" % len(ends), rb'"\1"', data)


def _letters(j: int) -> str:
    return (_letters(j // 26 - 1) if j >= 26 else "") + chr(ord("A") + j % 26)
