"""How a line splits into cells, and which separator a file uses."""

import re
from collections import Counter
from functools import cache
from unicodedata import normalize

from mwgames.errors import InputError
from mwgames.readers.numbers import is_number, is_numeric

SPACES = " "  # any run of spaces and tabs
WIDE_SPACES = "  "  # two spaces or more, so that a label may hold one
_CANDIDATES = ("\t", ";", "|", ",", WIDE_SPACES, SPACES)
_GAPS = {SPACES: r"[ \t]+", WIDE_SPACES: r"[ \t]{2,}|\t"}
_ANY_SEPARATOR = re.compile(r"[\t;|, ]+")
_NOT_CELLS = re.compile(
    r"[ \t]*(?:#(?![0-9\t]| ?[,;]|[A-Z/0]+[!?]|N/A)"  # a comment, but not #1, #N/A or a corner
    r'|"# |```|[|:+ ]*[-=]{3}[-=|:+ ]*$)'  # or one in quotes, a code fence, a rule like |---|
)
_ENOUGH = 2_000  # characters of a line that show its separator


def is_comment(line: str) -> bool:
    return _NOT_CELLS.match(line) is not None


def split(line: str, separator: str) -> list[str]:
    """The cells, without padding or quotes. No separator counts within quotes or (3, -3)."""
    line = normalize("NFC", line)  # macOS may store é as two characters
    if separator in _GAPS:
        line = line.strip(" \t")
    if '"' in line or "(" in line or "[" in line:
        found = _cell_pattern(separator).findall(line + separator)
        return [(quoted.replace('""', '"') or bare).strip() for quoted, bare in found]
    cells = re.split(_GAPS[separator], line) if separator in _GAPS else line.split(separator)
    return list(map(str.strip, cells))


@cache
def _cell_pattern(separator: str) -> re.Pattern[str]:
    gap = _GAPS.get(separator, re.escape(separator))
    padding = "" if separator in _GAPS else " *+"
    quoted = r'"((?:[^"]|"")*+)"'
    bracketed = r"[(\[][^][()\"\t]{0,200}+[)\]]"
    return re.compile(
        rf"{padding}(?:{quoted}{padding}|({bracketed}{padding}|.*?))(?:{gap})", re.DOTALL
    )


def choose_separator(name: str, lines: list[str]) -> str:
    """The separator that splits most lines alike and leaves fewest numbers stuck together."""
    sample = "\n".join(line[:_ENOUGH] for line in lines)
    present = [mark for mark in "\t;|, " if mark in sample]
    if present == [","] or (present == [" "] and WIDE_SPACES not in sample):
        return present[0]
    lines = [re.sub(r'"([^"]*)"', _masked, line) for line in lines]
    scores = {}
    for separator in _CANDIDATES:
        rows = [_first_cells(line, separator) for line in lines]
        if _splits_enough(rows):
            scores[separator] = _score(rows)
    if not scores:
        return ","
    best = min(scores, key=scores.__getitem__)
    for mark in "\t;," if best in _GAPS else "":
        if _splits_under_a_corner(lines, mark):
            return mark
    if best == WIDE_SPACES and not _labels_hold_spaces(lines):
        return SPACES
    if best == "," and _reads_with_spaces_too(lines):
        raise InputError(
            f"{name}: cells could be separated by commas or by spaces, as in "
            f"{lines[-1][:40]!r}. Give --separator comma or --separator space."
        )
    return best


def _first_cells(line: str, separator: str) -> list[str]:
    """The first few cells, which say as much as all would."""
    cells = split(line[:_ENOUGH].removesuffix(";" * (separator != ";")), separator)
    if len(line) > _ENOUGH and len(cells) > 1:
        cells.pop()
    return cells[:40]


def _splits_enough(rows: list[list[str]]) -> bool:
    """Whether half of the lines were split, or any into numbers: the rest may be titles."""
    parted = [row for row in rows if len(row) > 1]
    return 2 * len(parted) >= len(rows) > 0 or any(sum(map(is_numeric, row)) > 1 for row in parted)


def _score(rows: list[list[str]]) -> tuple[int, int]:
    """Lower is better: lines with numbers stuck together, then whether widths disagree."""
    stuck = sum(any(map(_is_stuck, row)) or _is_lone_pair(row) for row in rows)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    numeric = Counter(len(row) for row in rows if len(row) > 1 and is_numeric(row[-1]))
    uneven = 2 * max(widths.values()) <= len(rows) and 2 * max([0, *numeric.values()]) <= len(rows)
    return stuck, uneven


def _is_lone_pair(row: list[str]) -> bool:
    """A line such as 3,-1 is two cells, not one pair."""
    bare = not row[0].startswith(("(", "["))
    return bare and not any(row[1:]) and is_numeric(row[0]) and not is_number(row[0])


def _is_stuck(cell: str) -> bool:
    """Whether another separator would get numbers out of the cell: "5;2", "1," or "Rock 0 1"."""
    if is_numeric(cell):
        return False
    parts = _ANY_SEPARATOR.split(cell)[-40:]
    numbers = [is_numeric(part.strip('()[]"')) for part in parts if part]
    if len(parts) < 2 or not any(numbers):
        return False
    return all(numbers) or all(numbers[-2:]) or re.search(r"[;|,\t] *[-+]?[0-9]", cell) is not None


def _masked(quoted: re.Match[str]) -> str:
    """A label in quotes says nothing about the separator, whatever it holds."""
    return quoted[0] if is_numeric(quoted[1]) or quoted[0] == quoted.string else '"label"'


def _splits_under_a_corner(lines: list[str], mark: str) -> bool:
    """Whether the mark ends a header's corner and splits all below alike. Then 4 0 is a label."""
    corner = re.compile(rf"{mark}|[^\W\d]+{mark}[^ ]+$")  # empty, or in a line with no spaces
    top = next((k for k, line in enumerate(lines[:-1]) if corner.match(line)), None)
    if top is None:
        return False
    header, *rows = (_first_cells(line, mark) for line in lines[top:])
    return all(len(row) == len(header) and is_numeric(row[-1]) for row in rows)


def _labels_hold_spaces(lines: list[str]) -> bool:
    """Whether some line of about full width has a cell with a space in it."""
    rows = [_first_cells(line, WIDE_SPACES) for line in lines]
    least = max(2, max(map(len, rows)) - 1)
    return any(" " in cell for row in rows if len(row) >= least for cell in row)


def _reads_with_spaces_too(lines: list[str]) -> bool:
    """1,5 200,5 is two numbers, or three with a space between thousands."""
    rows = [_first_cells(line, SPACES) for line in lines]
    return all(
        re.search("[0-9] [0-9]", line[:_ENOUGH]) and all(map(is_numeric, row))
        for line, row in zip(lines, rows, strict=True)
    )
