"""The script that workbook.py runs: a workbook in, a line of JSON and one sheet's cells out.

It imports nothing of the package, so that it starts without NumPy.
"""

import contextlib
import io
import json
import re
import sys
from typing import Any

from python_calamine import CalamineWorkbook, CellError, SheetVisibleEnum


def decode(data: bytes, wanted: str | None, decimal: str) -> tuple[dict[str, Any], str]:
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    names = book.sheet_names
    if wanted is None:
        tried = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    else:
        tried = [name for name in names if name == wanted]
        tried = tried or [name for name in names if name.casefold() == wanted.casefold()]
        tried = tried[:1] or [name for k, name in enumerate(names) if str(k + 1) == wanted]
    sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in tried}
    # Of several sheets, those that look most like a table: with numbers, with columns, not empty.
    ranks = {name: _rank(sheet) if len(sheets) > 1 else 1 for name, sheet in sheets.items()}
    tables = [name for name in tried if ranks[name] == max(ranks.values())]
    rows: list[list[Any]] = []
    if len(tables) == 1:
        rows = sheets[tables[0]].to_python(skip_empty_area=False, preserve_errors=True)
    decimals = any(type(cell) is float and cell % 1 for row in rows for cell in row)
    lines = ("\t".join([_text(cell, decimal) for cell in row]) + "\n" for row in rows)
    return {"names": names, "tables": tables, "decimals": decimals}, "".join(lines)


def _rank(sheet: Any) -> int:
    cells = (cell for row in sheet.to_python(nrows=200) for cell in row)
    numbers = sum(type(cell) in (int, float) for cell in cells)
    return (numbers > 3) + (min(sheet.height, sheet.width) > 1) + (sheet.height > 0)


def _text(cell: Any, decimal: str) -> str:
    if type(cell) in (int, float):
        return repr(cell).removesuffix(".0").replace(".", decimal)
    if cell == "":
        return ""
    text = cell.value if isinstance(cell, CellError) else str(cell)
    return '"' + re.sub(r"[\t\r\n]+", " ", text).replace('"', '""') + '"'


def _cap_memory(size: int) -> None:
    with contextlib.suppress(ImportError, ValueError, OSError):  # no such cap, or a lower one
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (size, size))


if __name__ == "__main__":
    request = json.loads(sys.argv[1])
    _cap_memory(request["memory"])
    summary, cells = decode(sys.stdin.buffer.read(), request["sheet"], request["decimal"])
    sys.stdout.buffer.write(f"{json.dumps(summary)}\n{cells}".encode())
