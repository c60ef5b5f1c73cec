"""Workbooks: xlsx, xls and ods.

A few bytes of a workbook can declare billions of cells, and a decoder that fails to allocate them
ends its whole process. So it runs in a process of its own, with memory in proportion to the file.
"""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

from mwgames.errors import InputError
from mwgames.readers.limits import FREELY_UNPACKED_BYTES, MAX_PACKING_RATIO, MAX_UNPACKED_BYTES
from mwgames.readers.lines import Sheet
from mwgames.readers.options import ReadOptions, choose_sheet
from mwgames.readers.source import Source, damage_reported

_DECODER = Path(__file__).with_name("workbook_decoder.py")
_BASE_MEMORY = 400 * 2**20
_MEMORY_PER_BYTE = 40


def workbook_sheet(source: Source, options: ReadOptions) -> Sheet:
    memory = _BASE_MEMORY + _MEMORY_PER_BYTE * _unpacked_size(source)
    wanted = None if options.sheet is None else str(options.sheet)
    request = {"memory": memory, "sheet": wanted, "decimal": options.decimal or "."}
    run = subprocess.run(
        [sys.executable, "-P", _DECODER, json.dumps(request)],
        input=source.read(),
        capture_output=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    )
    if run.returncode:
        raise InputError(
            f"{source.name} is damaged or locked, or spans far more cells than it holds, past the "
            "limit for a workbook of its size. Save it again with no password and no stray cell "
            "far from the table, or as CSV."
        )
    summary, _, data = run.stdout.partition(b"\n")
    found = json.loads(summary)
    chosen = choose_sheet(source.name, found["names"], found["tables"], options.sheet, "sheet")
    notes = [f"read the sheet {chosen}"] if len(found["names"]) > 1 else []
    known = {"decimal": "."} if found["decimals"] else {}
    return Sheet(source.name, data or b"\n", "\t", notes, known, "cells")


def _unpacked_size(source: Source) -> int:
    if not zipfile.is_zipfile(source.file):
        return source.size
    with damage_reported(source.name, "workbook"), zipfile.ZipFile(source.file) as archive:
        size = sum(member.file_size for member in archive.infolist())
        most = min(MAX_UNPACKED_BYTES, FREELY_UNPACKED_BYTES + MAX_PACKING_RATIO * source.size)
        if size > most:
            raise InputError(
                f"{source.name} unpacks to {size:,} bytes, past the limit of {most:,} for a "
                "workbook of its size. Save the table as CSV."
            )
        if broken := archive.testzip():  # which also shows that the declared sizes are true
            raise ValueError(f"wrong checksum in {broken}")
    return size
