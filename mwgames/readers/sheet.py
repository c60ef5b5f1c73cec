"""From a source to the reader of its format. Each reader is imported when a file needs it."""

import re

from mwgames.core.game import Game
from mwgames.errors import InputError
from mwgames.readers.decoding import to_utf8
from mwgames.readers.lines import Sheet, joined, quoted, text_sheet
from mwgames.readers.options import ReadOptions
from mwgames.readers.source import Location, Source, memory_reported, open_source


def read_sheet(source: Location, options: ReadOptions) -> Sheet:
    """The cells in a file of any format, for `to_table` or `to_records`."""
    found = read_any(source, options)
    if isinstance(found, Sheet):
        return found
    labels, header = found.labelled
    rows = [list(map(repr, row)) for row in found.dense().tolist()]
    if labels:
        rows = [[quoted(label), *row] for label, row in zip(found.row_labels, rows, strict=True)]
    if header:
        rows.insert(0, [""] * labels + list(map(quoted, found.col_labels)))
    known = {"header": header, "labels": labels, "margins": False, "long": False, "decimal": "."}
    return Sheet(str(source), joined(rows), "\t", list(found.notes), known, "rows")


def read_any(location: Location, options: ReadOptions) -> Game | Sheet:
    """A game, where the format leaves nothing to work out; otherwise cells."""
    with memory_reported(str(location)), open_source(location) as source:
        found = source.format()
        if options.sheet is not None and found not in ("workbook", "npz"):
            raise InputError(f"{source.name} has no sheets. Leave out --sheet.")
        if found == "text":
            return _read_text(source, options)
        if found == "workbook":
            from mwgames.readers.workbook import workbook_sheet

            return workbook_sheet(source, options)
        from mwgames.readers.numpy_files import read_npy, read_npz

        return (read_npy if found == "npy" else read_npz)(source, options)


def _read_text(source: Source, options: ReadOptions) -> Game | Sheet:
    name = source.name
    data, notes = to_utf8(name, source.read(), options.encoding)
    if re.match(rb"\s*NFG\s+[0-9]\s", data) or source.suffix == ".nfg":
        from mwgames.readers.gambit import read_nfg

        return read_nfg(name, data)
    if re.match(rb"(?i)\s*%+MatrixMarket", data) or source.suffix == ".mtx":
        from mwgames.readers.matrix_market import read_matrix_market

        return read_matrix_market(name, data)
    certain = source.suffix == ".json" or re.match(rb'\s*\{\s*"', data) is not None
    if certain or re.match(rb"\s*\[\s*[\[{]", data):
        from mwgames.readers.json_table import json_sheet

        if (sheet := json_sheet(name, data, certain)) is not None:
            return sheet
    sheet = text_sheet(name, data, options.separator)
    sheet.notes += notes
    return sheet
