"""What a user can say about a file. Whatever is left as None is decided from the file itself."""

import math
from dataclasses import dataclass
from numbers import Real

from mwgames.errors import InputError

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_DECIMAL_NAMES = {"point": ".", "dot": ".", "comma": ","}


@dataclass(frozen=True)
class ReadOptions:
    sheet: str | int | None = None  # of a workbook, or an array of an .npz: a name, or 1, 2, …
    encoding: str | None = None
    separator: str | None = None  # one character; a space stands for any run of spaces and tabs
    decimal: str | None = None
    header: bool | None = None  # does the first line name the columns?
    labels: bool | None = None  # does the first column name the rows?
    margins: bool | None = None  # are outer rows and columns such as Total summaries, not moves?
    long: bool | None = None  # is there one match-up a line?
    payoff: str | int | None = None  # which column of such lines: a name, or 1, 2, …
    fill: float | None = None  # the payoff of blank cells

    def __post_init__(self) -> None:
        if self.separator is not None:
            separator = _SEPARATOR_NAMES.get(str(self.separator), str(self.separator))
            if len(separator) != 1 or not separator.isascii() or separator in '0123456789.-"\r\n\0':
                raise InputError(
                    f"--separator must be one mark such as ; or tab or space, not {separator!r}."
                )
            object.__setattr__(self, "separator", separator)
        if self.decimal is not None:
            decimal = _DECIMAL_NAMES.get(str(self.decimal), self.decimal)
            if decimal not in (".", ","):
                raise InputError(f"--decimal must be point or comma, not {decimal!r}.")
            object.__setattr__(self, "decimal", decimal)
        if self.fill is not None and not (isinstance(self.fill, Real) and math.isfinite(self.fill)):
            raise InputError(f"--fill must be a finite number, not {self.fill!r}.")
        for name in ("header", "labels", "margins", "long"):
            if getattr(self, name) not in (None, True, False):
                raise InputError(f"{name} must be True, False or None.")


def choose_sheet(
    file: str, names: list[str], tables: list[str], wanted: str | int | None, noun: str
) -> str:
    """The sheet or array that is wanted, by name or number; if none is, the only table."""
    listed = ", ".join((names if wanted is not None else tables or names)[:20])
    if wanted is None:
        if len(tables) == 1 or len(names) == 1:
            return (tables or names)[0]
        problem = f"has several {noun}s ({listed})" if names else f"has no {noun}"
        raise InputError(f"{file} {problem}. Choose one with --sheet.")
    text = str(wanted)
    found = [name for name in names if name == text]
    found += [name for name in names if name.casefold() == text.casefold()]
    found += [name for k, name in enumerate(names) if str(k + 1) == text]
    if not found:
        raise InputError(f"{file} has no {noun} {wanted!r}. Give --sheet one of: {listed}.")
    return found[0]
