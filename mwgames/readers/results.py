"""Whatever is to be ranked, from a file or from memory: a table of results or a log of matches."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mwgames.core.arrays import Indices
from mwgames.core.game import MAX_PAYOFF, Game
from mwgames.errors import InputError
from mwgames.readers.blanks import fill_blanks
from mwgames.readers.grid import Grid
from mwgames.readers.lines import Sheet
from mwgames.readers.matches import Matches, names_a_winner, to_matches
from mwgames.readers.options import ReadOptions
from mwgames.readers.records import to_records
from mwgames.readers.sheet import read_any
from mwgames.readers.source import Location
from mwgames.readers.table import to_table

_WIDEST_LOG = 100  # columns; anything wider is a table


def read_results(
    source: Location,
    options: ReadOptions,
    tasks: bool = False,
    players: Sequence[Any] | None = None,
    winner: Any = None,
) -> Grid | Matches:
    """Read a file as a log if it looks like one, and otherwise as a table."""
    sheet = read_any(source, options)
    if isinstance(sheet, Game):
        return _from_game(sheet)
    maybe_log = not (tasks or options.long is not None or options.payoff)
    if maybe_log and (matches := _read_log(sheet, options, players, winner)):
        return matches
    table = to_table(sheet, options)
    notes = list(table.notes)
    if options.fill is not None:
        notes += fill_blanks(table.values, options, table.place)
    return _checked(Grid(table.values, list(table.row_labels), list(table.col_labels), notes))


def _read_log(
    sheet: Sheet, options: ReadOptions, players: Sequence[Any] | None, winner: Any
) -> Matches | None:
    """A log is all text, so only its meaning shows whether the first line is a header."""
    top = [cells for _, cells in sheet.first_rows(10)]
    if not (players or winner) and any(sum(map(bool, cells)) > _WIDEST_LOG for cells in top):
        return None
    try:
        records = to_records(
            sheet, replace(options, header=options.header is not False and len(top) > 1)
        )
    except InputError:
        if players or winner or any(_is_match(cells, None, None) for cells in top):
            raise
        return None
    if records.names is None:
        return to_matches(records, players, winner)
    named = [
        column for column in (*(players or ()), winner) if column and not str(column).isdecimal()
    ]
    if options.header is not None or named or names_a_winner(records.names):
        return to_matches(records, players, winner)
    first_line = records.names
    if not _is_match(first_line, players, winner):
        matches = to_matches(records, players, winner)
        # A first line that names a player is a match with a fault, which must be reported.
        if matches is None or set(matches.labels).isdisjoint(first_line):
            return matches
    return to_matches(to_records(sheet, replace(options, header=False)), players, winner)


def _is_match(line: Sequence[str], players: Sequence[Any] | None, winner: Any) -> bool:
    try:
        return bool(to_matches(_Columns(None, [(cell,) for cell in line]), players, winner))
    except InputError:
        return False


def as_results(
    given: Any, tasks: bool = False, players: Sequence[Any] | None = None, winner: Any = None
) -> Grid | Matches:
    """From a path, a Game, a DataFrame, an array or a list of rows."""
    if isinstance(given, Grid | Matches):
        return given
    if isinstance(given, str | os.PathLike):
        return read_results(given, ReadOptions(), tasks, players, winner)
    if isinstance(given, Game):
        return _from_game(given)
    lines = None if tasks else _as_lines(given)
    if lines and (matches := to_matches(lines, players, winner)):
        return matches
    if hasattr(given, "columns") and hasattr(given, "to_numpy"):
        return _from_frame(given)
    return _from_game(Game(_with_nan(given)))


def _from_game(game: Game) -> Grid:
    rows, cols = (
        (game.row_labels if game.labelled[0] else ()),
        (game.col_labels if game.labelled[1] else ()),
    )
    plain = isinstance(game.payoffs, np.ndarray)  # which may have blanks
    values = np.asarray(game.payoffs, dtype=float) if plain else game.dense()
    return _checked(Grid(values, list(rows), list(cols), list(game.notes)))


def _from_frame(frame: Any) -> Grid:
    rows, cols = list(getattr(frame, "index", ())), list(frame.columns)
    cells = frame.to_numpy(na_value=np.nan) if hasattr(frame, "index") else frame.to_numpy()
    if cells.size and all(isinstance(cell, str) for cell in cells[:, 0]):
        rows, cols, cells = list(cells[:, 0]), cols[1:], cells[:, 1:]
    # An axis that only counts 0, 1, 2, … names nobody, unless the other holds the same numbers.
    if set(map(str, rows)) != set(map(str, cols)):
        rows, cols = ([] if side == list(range(len(side))) else side for side in (rows, cols))
    return _from_game(Game(_with_nan(cells), rows, cols))


def _with_nan(cells: Any) -> Any:
    """None and masked cells are blanks."""
    if hasattr(cells, "mask") and isinstance(cells, np.ndarray):
        return np.ma.filled(cells.astype(float), np.nan)
    if isinstance(cells, list | tuple) or getattr(cells, "dtype", None) == np.dtype(object):
        return [
            [np.nan if cell is None else cell for cell in row] if _is_row(row) else row
            for row in cells
        ]
    return cells


def _is_row(row: Any) -> bool:
    return isinstance(row, list | tuple) or np.ndim(row) == 1


def _checked(grid: Grid) -> Grid:
    if (huge := np.abs(grid.values) > MAX_PAYOFF).any():
        i, j = np.argwhere(huge)[0]
        raise InputError(
            f"Row {i + 1}, column {j + 1} holds {grid.values[i, j]}. A result must be a finite"
            f" number of at most {MAX_PAYOFF:g}, or blank."
        )
    return grid


@dataclass(eq=False)
class _Columns:
    """Columns in memory, offered as a file's records are."""

    names: list[str] | None
    columns: list[Any]
    notes: Sequence[str] = ()

    @property
    def width(self) -> int:
        return len(self.columns)

    def is_numeric(self, k: int) -> bool:
        return not any(isinstance(cell, str) for cell in self.columns[k])

    def codes(self, *ks: int) -> tuple[list[str], list[Indices]]:
        index: dict[str, int] = {}
        codes = []
        for k in ks:
            cells = list(self.columns[k])
            code = {
                cell: index.setdefault(_text(cell), len(index)) for cell in dict.fromkeys(cells)
            }
            codes.append(np.fromiter(map(code.__getitem__, cells), np.intp, len(cells)))
        return list(index), codes

    def place(self, i: int, k: int) -> str:
        return f"Match {i + 1}"


def _text(cell: Any) -> str:
    if isinstance(cell, float):  # a column of whole numbers with a blank in it
        return "" if cell != cell else str(int(cell) if cell.is_integer() else cell)
    return "" if cell is None or str(cell) == "<NA>" else str(cell).strip()


def _as_lines(given: Any) -> _Columns | None:
    """The columns of a frame or of a list of rows, if they could hold a log."""
    if hasattr(given, "columns") and hasattr(given, "to_numpy"):
        names = [str(name) for name in given.columns]
        if len(names) > _WIDEST_LOG or len(set(names)) < len(names) or not len(given):
            return None
        return _Columns(names, [given[name].to_numpy() for name in given.columns])
    rows = given.tolist() if isinstance(given, np.ndarray) and given.dtype.kind in "OU" else given
    if not (isinstance(rows, list | tuple) and rows and isinstance(rows[0], list | tuple)):
        return None
    if not (len(rows[0]) == 3 and all(isinstance(name, str) for name in rows[0][:2])):
        return None
    for i, row in enumerate(rows):
        if not isinstance(row, list | tuple) or len(row) != 3:
            raise InputError(f"Match {i + 1} must be two players and a winner.")
    return _Columns(["first", "second", "winner"], list(zip(*rows, strict=True)))
