"""The columns of a file of rounds, each with its name, and as numbers or as labels."""

from dataclasses import dataclass, replace
from functools import cached_property

from mwgames.core.arrays import Vector
from mwgames.errors import InputError
from mwgames.readers.counters import is_counter_name
from mwgames.readers.numbers import MISSING, classify
from mwgames.readers.options import ReadOptions
from mwgames.readers.record_lines import SAMPLE
from mwgames.readers.records import Records, to_records
from mwgames.readers.sheet import read_sheet
from mwgames.readers.source import Location


@dataclass(eq=False)
class Column:
    records: Records
    index: int
    signs: bool  # the file has + for a label, so a dash is one too, and no blank

    @property
    def named(self) -> bool:
        return bool(self.records.names and self.records.names[self.index])

    @property
    def name(self) -> str:
        names = self.records.names
        return (names[self.index] if names else "") or f"column {self.index + 1}"

    @property
    def named_as_counter(self) -> bool:
        """A data frame saves its index first, under an empty heading."""
        if self.named:
            return is_counter_name(self.name)
        return self.index == 0 and self.records.names is not None

    @cached_property
    def is_numeric(self) -> bool:
        return self.records.is_numeric(self.index)

    @cached_property
    def numbers(self) -> Vector:
        return self.records.numbers(self.index)

    @property
    def has_words(self) -> bool:
        try:
            _ = self.numbers
        except InputError:
            return True
        return False

    @cached_property
    def cells(self) -> list[str]:
        texts, (codes,) = self.records.codes(self.index)
        return [texts[code] for code in codes.tolist()]

    @cached_property
    def labels(self) -> set[str]:
        """The distinct filled cells, whatever their case."""
        return {cell.casefold() for cell in set(self.cells) if not self._is_blank(cell)}

    def words(self, spellings: dict[str, str]) -> list[str | None]:
        """The cells, None for blanks. Yes and YES are one label, spelt as it was first met."""
        meaning = {
            cell: None if self._is_blank(cell) else spellings.setdefault(cell.casefold(), cell)
            for cell in dict.fromkeys(self.cells)
        }
        return [meaning[cell] for cell in self.cells]

    def _is_blank(self, cell: str) -> bool:
        return classify(cell)[0] <= MISSING and not (self.signs and cell in ("-", "−", "–"))


def columns_of(
    source: Location, options: ReadOptions, heading: str
) -> tuple[list[Column], list[str]]:
    """The columns and the reader's notes. A first line that holds `heading` is a header."""
    sheet = read_sheet(source, options)
    records = to_records(sheet, options)
    if options.header is None and records.names is None and not heading.isdecimal():
        headed = to_records(sheet, replace(options, header=True))
        records = records if headed.find(heading) is None else headed
    signs = any("+" in cells for _, cells in sheet.first_rows(SAMPLE))
    return [Column(records, k, signs) for k in range(records.width)], list(records.notes)


def names_of(columns: list[Column]) -> str:
    return ", ".join(column.name for column in columns[:8]) + ", …" * (len(columns) > 8)


def offer(columns: list[Column]) -> str:
    """What a user could have named."""
    if columns[0].records.names is None:
        return f"the file has no header, and its columns are numbered 1 to {len(columns)}"
    return f"the columns are {names_of(columns)}"


def choose(columns: list[Column], listed: str) -> list[Column]:
    """The columns in a list of names and numbers with commas. A name may itself hold commas."""
    whole = any(column.name == listed for column in columns)
    chosen = [_one(columns, item.strip()) for item in ([listed] if whole else listed.split(","))]
    return list(dict.fromkeys(chosen))


def _one(columns: list[Column], name: str) -> Column:
    found = [column for column in columns if column.name == name] or [
        column for column in columns if column.name.casefold() == name.casefold()
    ]
    if len(found) > 1:
        numbers = " or ".join(str(column.index + 1) for column in found)
        raise InputError(f"Several columns are named {name!r}. Give a number instead: {numbers}.")
    found = found or [column for column in columns if str(column.index + 1) == name]
    if not found:
        raise InputError(f"There is no column {name!r}: {offer(columns)}.")
    return found[0]
