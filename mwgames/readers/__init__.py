"""Files as people save them: bytes, then cells, then a labelled table, then a game."""

from typing import Any

from mwgames.core.game import Game
from mwgames.readers.options import ReadOptions
from mwgames.readers.records import Records, to_records
from mwgames.readers.sheet import Sheet, read_sheet
from mwgames.readers.source import Location
from mwgames.readers.table import Table, to_table

__all__ = [
    "ReadOptions",
    "Records",
    "Sheet",
    "Table",
    "load",
    "load_game",
    "read_sheet",
    "to_records",
    "to_table",
]


def load(source: Location, **options: Any) -> Game:
    return load_game(source, ReadOptions(**options))


def load_game(source: Location, options: ReadOptions) -> Game:
    table = to_table(read_sheet(source, options), options)
    return Game(table.values, table.row_labels, table.col_labels, table.notes)
