"""Lines of cells."""

import csv
from dataclasses import dataclass

from mwgames.readers.options import ReadOptions
from mwgames.readers.source import Location, read_source


@dataclass(eq=False)
class Sheet:
    name: str
    rows: list[list[str]]


def read_sheet(source: Location, options: ReadOptions) -> Sheet:
    found = read_source(source)
    lines = found.data.decode("utf-8-sig").splitlines()
    lines = [line for line in lines if line.strip() and not line.startswith("#")]
    mark = options.separator or next((m for m in "\t;," if lines and m in lines[-1]), " ")
    rows = csv.reader(lines, delimiter=mark, skipinitialspace=True)
    return Sheet(found.name, [[cell.strip() for cell in row] for row in rows])
