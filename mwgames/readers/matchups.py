"""A game written one match-up a line: the row's move, the column's move, and the payoff."""

import re
from fractions import Fraction
from itertools import combinations, islice

import numpy as np

from mwgames.core.arrays import Indices
from mwgames.errors import InputError
from mwgames.readers.blanks import refuse_blanks
from mwgames.readers.labelled import Table, exact_payoff
from mwgames.readers.limits import check_cells
from mwgames.readers.lines import Sheet
from mwgames.readers.numbers import MISSING, TEXT, classify, is_numeric, pair
from mwgames.readers.options import ReadOptions
from mwgames.readers.pairs import constant_sum
from mwgames.readers.records import Records, to_records

_WIDEST = 40  # columns; anything wider is a table
_ROW = re.compile(r"(?i)i|rows?(?:[ _].*)?|(?:p|player[ _]?)1(?:[ _].*)?")
_COL = re.compile(r"(?i)j|(?:col|column|opponent)s?(?:[ _].*)?|(?:p|player[ _]?)2(?:[ _].*)?")
_PAYOFF = re.compile(r"payoffs?|value|utility|score|reward|gain|win.?rate|freq", re.IGNORECASE)


def read_matchups(sheet: Sheet, options: ReadOptions) -> Table | None:
    """The table, or None if the sheet has a line for each move."""
    told = options.long or (options.long is None and options.payoff is not None)
    if not told and (False in (options.long, sheet.known.get("long")) or not _may_be_long(sheet)):
        return None
    try:
        records = to_records(sheet, options)
    except InputError:
        if told or _may_be_long(sheet) == "words":
            raise
        return None
    columns = [k for k in range(records.width) if records.is_numeric(k) or any(records.codes(k)[0])]
    if len(columns) > 3 and _is_index(records, columns[0]):
        del columns[0]
    chosen = None if options.payoff is None else _chosen_column(records, options.payoff)
    columns = [k for k in columns if k != chosen]
    if len(columns) + (chosen is not None) < 3:
        if not told:
            return None
        raise InputError(f"{sheet.name} needs three columns: row, column and payoff.")
    keys = _move_columns(records, columns)
    rest = [k for k in columns if k not in keys and records.is_numeric(k)]
    if not rest and columns[-1] not in keys and any(map(is_numeric, records.codes(columns[-1])[0])):
        rest = columns[-1:]  # pairs, or many typos
    if not told and not _is_long(records, keys, rest):
        return None
    first, second = (records.names[k] if records.names else "" for k in keys)
    if _COL.fullmatch(first) or _ROW.fullmatch(second):
        keys = keys[1], keys[0]
    return _pivot(records, keys, _only_payoff(records, rest) if chosen is None else chosen, options)


def _may_be_long(sheet: Sheet) -> str | None:
    """Whether the first lines could name two moves each, in "words" or in "numbers"."""
    rows = []
    for _, cells in islice(sheet.filled_rows(), 60):
        if sum(map(bool, cells)) > _WIDEST:
            return None
        rows.append([cell for cell in cells if classify(cell)[0] > MISSING])
    named = any(_COL.fullmatch(c) or _PAYOFF.fullmatch(c) for cells in rows[:5] for c in cells)
    rows = [cells for cells in rows if len(cells) > 2 and any(map(is_numeric, cells))]
    worded = sum(sum(classify(cell)[0] == TEXT for cell in cells) > 1 for cells in rows)
    if 2 * worded > len(rows):
        return "words"
    for at in (0, 1):  # after an index, perhaps
        pairs = [(cells[at], cells[at + 1]) for cells in rows if len(cells) > at + 2]
        # Moves recur, but their pairs do not.
        moves = min(len({pair[side] for pair in pairs}) for side in (0, 1))
        # In a long shuffled list, the first lines are too few to show it.
        listed = moves**2 <= len(sheet) and all(
            len(cells) == at + 3 and (cells[at] + cells[at + 1]).isdigit() for cells in rows[1:]
        )
        recur = listed or moves <= 0.7 * len(pairs)
        if len(pairs) > 2 and recur and len(set(pairs)) >= len(pairs) - 1:
            return "numbers"
    return "numbers" if named and rows else None


def _holds_pairs(records: Records, k: int) -> bool:
    if records.is_numeric(k):
        return False
    return all(pair(cell, records.decimal) for cell in records.codes(k)[0])


def _is_index(records: Records, k: int) -> bool:
    if not records.is_numeric(k) or len(steps := records.codes(k)[0]) < len(records):
        return False
    return any(steps == [str(i + first) for i in range(len(records))] for first in (0, 1))


def _chosen_column(records: Records, payoff: str | int) -> int:
    found = records.find(str(payoff))
    if found is None and re.fullmatch("[1-9][0-9]{0,8}", str(payoff)):
        found = int(payoff) - 1
    if found is None or found >= records.width:
        known = ", ".join((records.names or [])[:_WIDEST]) or f"1 to {records.width}"
        raise InputError(f"{records.sheet.name} has no column {payoff!r}. Its columns: {known}.")
    return found


def _moves(records: Records, keys: tuple[int, int]) -> tuple[list[str], list[str], Indices]:
    """Both players' moves, and each record's position in the flattened table."""
    (rows, (i,)), (cols, (j,)) = records.codes(keys[0]), records.codes(keys[1])
    return rows, cols, i * len(cols) + j


def _is_complete(records: Records, keys: tuple[int, int]) -> bool:
    rows, cols, cells = _moves(records, keys)
    sized = min(len(rows), len(cols)) > 1 and len(rows) * len(cols) == len(cells)
    return sized and np.bincount(cells).max() == 1


def _move_columns(records: Records, columns: list[int]) -> tuple[int, int]:
    """The first two columns of words that meet once in every pair; failing that, the first two."""
    worded = [k for k in columns if not records.is_numeric(k)]
    pairs = list(combinations(worded[:6], 2)) or [(columns[0], columns[1])]
    return next(
        (keys for keys in pairs if len(pairs) > 1 and _is_complete(records, keys)), pairs[0]
    )


def _is_long(records: Records, keys: tuple[int, int], rest: list[int]) -> bool:
    """Whether the lines are match-ups. Moves that are words show it; numbers may leave a doubt."""
    rows, cols, cells = _moves(records, keys)
    names = records.names or [""] * records.width
    if not rest or (names[keys[1]] and not names[keys[0]]):  # the empty corner of a table
        return False
    worded = [not records.is_numeric(k) for k in keys]
    if all(worded):
        one_column = keys[1] < rest[0] and (len(cols) < len(cells) or len(rest) == 1)
        return len(rows) < len(cells) or one_column
    headed = all(any(side.fullmatch(names[k]) for k in keys) for side in (_ROW, _COL))
    both_repeat = max(len(rows), len(cols)) < len(cells)
    if both_repeat and (headed or (len(rest) == 1 and _PAYOFF.fullmatch(names[rest[0]]))):
        return True
    moves = rows * (not worded[0]) + cols * (not worded[1])
    if not all(map(str.isdigit, moves)) or (len(rest) > 1 and not (records.names or any(worded))):
        return False
    complete = _is_complete(records, keys)
    if complete and len(rest) == 1 and (any(worded) or (records.names and len(cells) > 4)):
        return True
    # With a match-up missing or repeated, the lines still run through the pairs in order.
    in_order = len(cells) > 4 and (np.diff(cells[:-1]) > 0).all()
    nearly = both_repeat and 3 * len(cells) > 2 * len(rows) * len(cols)
    if not (complete or (nearly and (in_order or any(worded)))):
        return False
    raise InputError(
        f"{records.sheet.name} could be a table, or one match-up a line: its first two columns "
        "run through pairs of moves. Give --long or --no-long."
    )


def _only_payoff(records: Records, numeric: list[int]) -> int:
    named = records.find("payoff")
    if len(numeric) == 1 or named in numeric:
        return named if named in numeric else numeric[0]
    if not numeric:
        raise InputError(f"{records.sheet.name} has no column of numbers. Name one with --payoff.")
    names = [(records.names and records.names[k]) or str(k + 1) for k in numeric]
    raise InputError(
        f"{records.sheet.name} has one match-up a line, but several columns of numbers "
        f"({', '.join(names)}). Choose the payoff, as in --payoff {names[0]}."
    )


def _pivot(records: Records, keys: tuple[int, int], payoff: int, options: ReadOptions) -> Table:
    name = records.sheet.name
    rows, cols, cells = _moves(records, keys)
    notes = [*records.notes, *["decimal commas"] * (records.decimal == ",")]
    if _holds_pairs(records, payoff):
        pairs = [both for cell in records.columns[payoff] if (both := pair(cell, records.decimal))]
        placed = ((both, (i, payoff)) for i, both in enumerate(pairs))
        notes.append(constant_sum(placed, records.place))
        payoffs = np.array([first for first, _ in pairs], float)
    else:
        payoffs = records.numbers(payoff)
    for k, moves in zip(keys, (rows, cols), strict=True):
        if "" in moves:
            i = records.columns[k].index("")
            raise InputError(f"{records.place(i, k)} is blank. Name the move.")
    check_cells(name, len(rows), len(cols))
    order = np.argsort(cells, kind="stable")
    if len(again := np.flatnonzero(np.diff(cells[order]) == 0)):
        first, second = order[again[0]], order[again[0] + 1]
        i, j = divmod(int(cells[first]), len(cols))
        raise InputError(
            f"{records.sheet.place(records.lines[second])} repeats the match-up {rows[i]} against "
            f"{cols[j]} of {records.sheet.line_name(records.lines[first])}. Keep one of them."
        )

    def place(i: int, j: int) -> str:
        listed = np.flatnonzero(cells == i * len(cols) + j)
        where = records.place(int(listed[0]), payoff) if len(listed) else name
        return f"{where} ({rows[i]} against {cols[j]})"

    # A small file must not claim gigabytes only to be refused for its blanks.
    if options.fill is None and len(rows) * len(cols) > 100 * len(cells) + 10**7:
        absent = int((np.append(cells[order], -1) != np.arange(len(cells) + 1)).argmax())
        refuse_blanks(place(*divmod(absent, len(cols))), len(rows) * len(cols) - len(cells))
    values = np.full((len(rows), len(cols)), np.nan)
    values.flat[cells] = payoffs
    column = (records.names and records.names[payoff]) or f"column {payoff + 1}"
    notes.append(f"one match-up a line, with payoffs from {column}")

    def fractions(blank: Fraction) -> list[list[Fraction]]:
        table = np.full(values.shape, blank, dtype=object)
        table.flat[cells] = [
            exact_payoff(c, records.decimal, blank) for c in records.columns[payoff]
        ]
        return table.tolist()

    return Table(values, rows, cols, notes, place, fractions)
