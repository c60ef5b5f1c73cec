"""A sheet as a labelled table, and a table as a game."""

from fractions import Fraction

from mwgames.core.game import Game
from mwgames.readers.blanks import fill_blanks
from mwgames.readers.labelled import Table
from mwgames.readers.lines import Sheet
from mwgames.readers.matchups import read_matchups
from mwgames.readers.options import ReadOptions
from mwgames.readers.sheet import read_any
from mwgames.readers.source import Location, memory_reported
from mwgames.readers.wide import read_wide


def to_table(sheet: Sheet, options: ReadOptions) -> Table:
    """The sheet's numbers, whether it has a line for each move or for each match-up."""
    with memory_reported(sheet.name):
        return read_matchups(sheet, options) or read_wide(sheet, options)


def load_game(source: Location, options: ReadOptions) -> Game:
    """The game in a file of any format."""
    found = read_any(source, options)
    if isinstance(found, Game):
        return found
    table = to_table(found, options)
    notes = table.notes + fill_blanks(table.values, options, table.place)
    blank, labels = Fraction(str(options.fill or 0)), (table.row_labels, table.col_labels)
    return Game(table.values, *labels, notes, lambda: table.fractions(blank))
