"""Which lines of a sheet are records, and which are its titles, header, totals and footnotes."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from mwgames.errors import InputError
from mwgames.readers.cells import SPACES, is_comment, split
from mwgames.readers.fields import Fields
from mwgames.readers.limits import check_cells
from mwgames.readers.lines import Sheet
from mwgames.readers.margins import names_a_margin
from mwgames.readers.numbers import FAULTY, MISSING, TEXT, classify, is_number
from mwgames.text import counted

SAMPLE = 200  # lines that show what the columns hold
_HEADINGS = re.compile(r"winner|loser|result|outcome|source|target|from|payoff", re.IGNORECASE)

Row = tuple[int, list[str]]  # a line's index, and its cells up to the last filled one


def find_records(
    sheet: Sheet, header: bool | None
) -> tuple[list[str] | None, Sequence[int], Fields, list[str]]:
    """The header, the lines of the records, their cells, and notes on what was left out."""
    rows = [(i, _trimmed(cells)) for i, cells in sheet.first_rows(SAMPLE)]
    if not rows:
        raise InputError(f"{sheet.name} is empty: it holds no table.")
    extents = Counter(len(cells) for _, cells in rows)
    usual = max(extents, key=lambda extent: (extents[extent], extent))
    top = _count_titles(sheet, rows, usual)
    notes = sheet.skipped([i for i, _ in rows[:top]], "above the table")
    first, *rest = rows[top:]
    names = None
    if header or (header is None and _is_header(first[1], [cells for _, cells in rest])):
        if not rest:
            raise InputError(f"{sheet.name} has a header but no records under it.")
        cornerless = len(first[1]) == usual - 1 and rest[0][1][0] in ("0", "1")
        names, first = [""] * cornerless + first[1], rest[0]
    elif header is None and first[0] and (line := sheet.text(first[0] - 1, first[0]))[:1] == "#":
        commented = _trimmed(split(line.lstrip("# "), sheet.separator))
        if len(commented) == usual > 1 and not any(map(is_number, commented)):
            names = commented
            notes.append(f"took column names from the comment on {sheet.line_name(first[0] - 1)}")
    stop, below = _last_record(sheet, first[0], usual)
    lines, fields = _fields(sheet, first[0], stop, len(names) if names else usual, bool(names))
    names = names and names + [""] * (fields.width - len(names))
    return names, lines, fields, notes + sheet.skipped(below, "below the table")


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max((j + 1 for j, cell in enumerate(cells) if cell), default=0)]


def _count_titles(sheet: Sheet, rows: list[Row], usual: int) -> int:
    """Titles start with a word. They stand alone on their line, or do not fit what follows."""
    count, last = 0, rows[-1][1]
    numeric = any(is_number(cell) for _, cells in rows[-10:] for cell in cells)
    for k, ((i, cells), (after, below)) in enumerate(pairwise(rows)):
        filled = [cell for cell in cells if cell]
        if classify(filled[0])[0] != TEXT:
            break
        apart = after > i + 1
        alone = len(filled) == 1 and k == count and (apart or sum(map(bool, last)) > 1)
        prose = sheet.separator == SPACES and len(cells) not in (usual, usual - 1)
        words = all(classify(cell)[0] == TEXT for cell in below if cell)
        above_header = words and len(below) >= usual and numeric
        group_names = "" in cells[1:] and all(below[1:]) and not any(map(is_number, filled))
        if alone or prose or (apart and len(cells) < usual):
            count = k + 1
        elif above_header and (apart or group_names or len(cells) < usual):
            return k + 1
        elif len(cells) >= usual:
            break
    return count


def _is_header(first: list[str], rest: list[list[str]]) -> bool:
    """Words over numbers are a header. Among words, a header is a line that does not recur."""
    if first == ["", "", "0"] and rest and all(rest[0]):  # how pandas heads a stacked table
        return True
    columns = [[cells[j] for cells in rest if j < len(cells)] for j in range(len(first))]
    numeric = [
        2 * sum(map(is_number, column)) > sum(classify(cell)[0] > MISSING for cell in column)
        for column in columns
    ]
    over = [classify(cell)[0] for cell, yes in zip(first, numeric, strict=True) if yes]
    if any(kind > MISSING for kind in over):
        worded = [j for j, yes in enumerate(numeric) if not yes and first[j]]
        if worded and all(first[j] in columns[j] for j in worded):
            return False
        words = over.count(TEXT)
        unnamed_index = not first[0] and [*columns[0][:2]] in (["0", "1"], ["1", "2"])
        others = sum(kind > MISSING for kind in over) - words  # one word among numbers is a typo
        return unnamed_index or not others or words >= max(2, others)
    filled = [cell for cell in first if cell]
    if any(is_number(cell) or classify(cell)[0] == FAULTY for cell in filled):
        return False
    if len(set(filled)) < len(filled) or any(map(list.__contains__, columns, filter(None, first))):
        return False
    if any(map(_HEADINGS.fullmatch, filled)):
        return True
    return bool(rest) and not {cell for cells in rest for cell in cells} & set(filled)


def _last_record(sheet: Sheet, start: int, usual: int) -> tuple[int, list[int]]:
    """Where the records stop, and the totals and footnotes after that."""
    below: list[int] = []
    for i in reversed(range(start + 1, len(sheet))):
        if filled := [cell for cell in sheet.cells(i) if cell]:
            total = names_a_margin(filled[0]) and all(map(is_number, filled[1:]))
            footnote = len(filled) == 1 < usual and re.search(r": | .* .* ", filled[0])
            if not (total or footnote):
                return i + 1, below
            below.insert(0, i)
    return start + 1, below


def _fields(
    sheet: Sheet, start: int, stop: int, width: int, named: bool
) -> tuple[Sequence[int], Fields]:
    """The records' cells: as they stand if the lines are regular, else split one by one."""
    data = sheet.data[sheet.starts[start] : sheet.starts[stop]]
    written = len(sheet.cells(start))
    if stop - start > SAMPLE and not _needs_splitting(data, sheet.separator):
        written = len(sheet.cells(start))
        fields = Fields.if_regular(data, sheet.separator, max(written, width))
        if fields and (written == width or not _has_strays(fields, width)):
            return range(start, stop), fields
    rows = [(i, cells) for i in range(start, stop) if any(cells := sheet.cells(i))]
    if not named:  # then the last cells may be blank in most lines
        width = max(width, Counter(len(cells) for _, cells in rows).most_common(1)[0][0])
    check_cells(sheet.name, len(rows), width)
    # Under a header, a line may leave out its last cells, unless only spaces tell them apart.
    least = (
        0 if named and sheet.separator != SPACES else max(len(_trimmed(rows[0][1])), named * width)
    )
    for i, cells in rows:
        if any(cells[width:]) or len(cells) < min(least, width):
            raise InputError(
                f"{sheet.place(i)} has {counted(len(_trimmed(cells)), 'cell')}, but the table has "
                f"{counted(width, 'column')}. Quote any cell that holds the separator."
            )
        cells[:] = cells[:width] + [""] * (width - len(cells))
    text = "".join("\x1f".join(c.replace("\x1f", " ") for c in cells) + "\n" for _, cells in rows)
    return [i for i, _ in rows], Fields(text.encode(), "\x1f", len(rows), width)


def _needs_splitting(data: bytes, separator: str) -> bool:
    """Whether there are comments among the lines, or separators of varying length."""
    if separator.startswith(SPACES):
        padding = (b"\t", b"  ", b" \n", b"\n ")
        if separator != SPACES or data.startswith(b" ") or any(run in data for run in padding):
            return True
    hashed = re.findall(rb"\n *#.*", data) if b"#" in data else []
    return any(is_comment(line[1:].decode()) for line in hashed)


def _has_strays(fields: Fields, width: int) -> bool:
    return any(map(fields.holds_anything, range(width, fields.width)))
