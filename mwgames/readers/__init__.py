"""Files as people save them: bytes, then cells, then a labelled table, then a game."""

import dataclasses
from typing import Any

from mwgames.core.game import Game
from mwgames.errors import InputError
from mwgames.readers.labelled import Table
from mwgames.readers.lines import Sheet
from mwgames.readers.options import ReadOptions
from mwgames.readers.records import Records, to_records
from mwgames.readers.sheet import read_sheet
from mwgames.readers.source import Location
from mwgames.readers.table import load_game, to_table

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
    """Read a game from a file, from standard input (`-`), or by the name of a bundled game.

    The file may be CSV or other separated text, a workbook, .npy, .npz, Matrix Market, JSON or
    Gambit's .nfg. The options are those of the command line: sheet, header, labels, fill, margins,
    long, payoff, separator, decimal and encoding. What is ambiguous raises an `InputError` that
    names the option to give; what was skipped or assumed is listed in the game's `notes`.
    """
    known = [field.name for field in dataclasses.fields(ReadOptions)]
    if unknown := sorted(options.keys() - known):
        raise InputError(f"load has no option {unknown[0]!r}. It has: {', '.join(known)}.")
    return load_game(source, ReadOptions(**options))
