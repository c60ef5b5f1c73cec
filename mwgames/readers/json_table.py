"""JSON as a sheet: a list of rows, alone or beside its labels, or a list of records."""

import json
from typing import Any

from mwgames.errors import InputError
from mwgames.readers.limits import check_cells
from mwgames.readers.lines import Sheet, joined, quoted
from mwgames.readers.numbers import is_numeric
from mwgames.text import counted

_MATRIX = ("payoffs", "payoff", "payoffmatrix", "matrix", "data", "values")
_LISTS = ("labels", "s", "names", "strategies", "actions", "moves")
_ROWS = (*(f"row{noun}" for noun in _LISTS), "index", "labels", "strategies")
_COLS = (*(side + noun for side in ("col", "column") for noun in _LISTS), "labels", "strategies")
_FORMS = 'Write a list of rows, or {"payoffs": rows, "row_labels": […], "col_labels": […]}.'


class _Digits(str):
    """A JSON number, kept as it was typed."""

    __slots__ = ()


def json_sheet(name: str, data: bytes, certain: bool) -> Sheet | None:
    """The sheet; or None if the text is no JSON, unless the file is `certain` to be."""
    try:
        found = json.loads(data, parse_float=_Digits, parse_int=_Digits, parse_constant=_Digits)
    except json.JSONDecodeError as error:
        if not certain:
            return None
        where = f"{name}, line {error.lineno}, column {error.colno}"
        raise InputError(f"{where} is not valid JSON: {error.msg}.") from None
    except RecursionError:
        raise InputError(f"{name} is nested too deeply. {_FORMS}") from None
    found, rows, cols = _unpack(name, found) if isinstance(found, dict) else (found, [], [])
    if not isinstance(found, list) or not found:
        raise InputError(f"{name} holds no list of rows. {_FORMS}")
    if all(isinstance(record, dict) for record in found):
        cols = list({key: None for record in found for key in record})
        check_cells(name, len(found), len(cols))
        body = [[_cell(record.get(key)) for key in cols] for record in found]
        known: dict[str, Any] = {"header": True}
        return Sheet(name, joined([list(map(quoted, cols)), *body]), "\t", [], known, "rows")
    return _matrix_sheet(name, found, rows, cols)


def _unpack(name: str, found: dict[str, Any]) -> tuple[Any, list[Any], list[Any]]:
    """An object's one table, and the labels beside it."""
    lists = {_plain(key): item for key, item in found.items() if isinstance(item, list) and item}
    tables = [key for key, item in lists.items() if isinstance(item[0], list | dict)]
    if sum(isinstance(lists[key][0], list) for key in tables) > 1:
        raise InputError(f"{name} holds several matrices. Keep the row player's payoffs alone.")
    chosen = [key for key in tables if key in _MATRIX] or tables
    if len(chosen) != 1:
        raise InputError(f"{name} does not show which of its keys name rows. {_FORMS}")
    table = lists.pop(chosen[0])
    rows, cols = (next((lists[key] for key in keys if key in lists), []) for keys in (_ROWS, _COLS))
    return table, rows, cols


def _plain(key: str) -> str:
    """row_labels and rowLabels are one key."""
    return key.lower().replace("_", "")


def _matrix_sheet(name: str, table: list[Any], rows: list[Any], cols: list[Any]) -> Sheet:
    for i, row in enumerate(table):
        if not isinstance(row, list) or not row:
            raise InputError(f"{name}, row {i + 1} is not a list of payoffs. {_FORMS}")
        if len(row) != len(table[0]):
            raise InputError(
                f"{name}, row {i + 1} has {counted(len(row), 'cell')}, but row 1 has "
                f"{len(table[0])}. Give every row the same number of cells."
            )
    for labels, size, side in (rows, len(table), "row"), (cols, len(table[0]), "column"):
        if labels and (len(labels) != size or "" in labels):
            raise InputError(f"{name} needs {counted(size, side + ' label')}, none of them empty.")
    body = [row if set(map(type, row)) == {_Digits} else list(map(_cell, row)) for row in table]
    edges = table[0] + [row[0] for row in table]
    known: dict[str, Any] = {}
    if rows or cols or not any(type(cell) is str and not is_numeric(cell) for cell in edges):
        known = {"header": bool(cols), "labels": bool(rows), "long": False, "margins": False}
    if rows:
        body = [[quoted(label), *cells] for label, cells in zip(rows, body, strict=True)]
    if cols:
        body.insert(0, [""] * bool(rows) + list(map(quoted, cols)))
    if any(type(cell) is _Digits and "." in cell for row in table for cell in row):
        known["decimal"] = "."
    return Sheet(name, joined(body), "\t", [], known, "rows")


def _cell(value: Any) -> str:
    if isinstance(value, _Digits):
        return value
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return quoted(f"({', '.join(value)})")
    if isinstance(value, list | dict):
        return quoted("a nested list" if isinstance(value, list) else "an object")
    return "null" if value is None or value == "" else quoted(value)
