"""Where a file's bytes come from, and how they become text."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from mwgames.errors import InputError
from mwgames.readers.bundled import bundled_files

Location: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True)
class Source:
    name: str
    data: bytes
    bundled: bool = False


def read_source(location: Location) -> Source:
    name = os.fspath(location)
    if name == "-":
        return Source("standard input", sys.stdin.buffer.read())
    bundled = not Path(name).exists() and name in bundled_files()
    try:
        return Source(
            name, (bundled_files()[name] if bundled else Path(name)).read_bytes(), bundled
        )
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
