"""Where a file's bytes come from, and which format they are in."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, TypeAlias

from mwgames.errors import InputError
from mwgames.readers.bundled import bundled_files
from mwgames.readers.limits import MAX_BYTES

Location: TypeAlias = str | os.PathLike[str]

_ZIP = b"PK\x03\x04"
_SIGNATURES = {b"\x93NUMPY": "npy", _ZIP: "zip", b"\xd0\xcf\x11\xe0": "workbook"}
_BINARY_SUFFIXES = {".npy", ".npz", ".xlsx", ".xlsm", ".xlsb", ".ods"}
_FOREIGN = {
    b"\x1f\x8b": "compressed with gzip",
    b"\xfd7zXZ": "compressed with xz",
    b"\x80\x02": "a pickle, which could run code",
    b"\x80\x03": "a pickle, which could run code",
    b"\x80\x04": "a pickle, which could run code",
    b"\x80\x05": "a pickle, which could run code",
    b"%PDF-": "a PDF document",
    b"PAR1\x15": "a Parquet file",
    b"MATLAB 5": "a MATLAB file",
    b"EFG 2 ": "a game tree, not a table of payoffs",
}


@dataclass(frozen=True)
class Source:
    name: str
    file: BinaryIO  # seekable
    size: int
    path: Path | None = None  # None for a pipe

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    def read(self) -> bytes:
        if self.size > MAX_BYTES:
            raise _too_long(self.name)
        self.file.seek(0)
        return self.file.read(self.size)  # told the size, it needs one buffer and not two

    def format(self) -> str:
        """One of npy, npz, workbook and text, by the first bytes and whatever the file's name."""
        self.file.seek(0)
        start = self.file.read(8)
        self.file.seek(0)
        if not start:
            raise InputError(f"{self.name} is empty.")
        for signature, what in _FOREIGN.items():
            if start.startswith(signature):
                raise InputError(f"{self.name} is {what}. Save the table as CSV or .npy.")
        found = next((name for s, name in _SIGNATURES.items() if start.startswith(s)), "text")
        if found == "text" and self.suffix in _BINARY_SUFFIXES:
            raise InputError(
                f"{self.name} is damaged, or is not the {self.suffix} file that its name says. "
                "Save it again, or rename it if it is text."
            )
        return self._zip_format() if found == "zip" else found

    def _zip_format(self) -> str:
        import zipfile

        with (
            damage_reported(self.name, "workbook or archive"),
            zipfile.ZipFile(self.file) as zipped,
        ):
            names = zipped.namelist()
        return "npz" if all(name.endswith(".npy") for name in names) else "workbook"


@contextmanager
def open_source(location: Location) -> Iterator[Source]:
    """A path, `-` for standard input, or the name of a bundled file. A real file comes first."""
    if not isinstance(location, str | os.PathLike):
        raise InputError(f"Expected the path of a file, not a {type(location).__name__}.")
    name = os.fspath(location)
    if "\0" in name or "\n" in name:
        raise InputError("Expected the path of a file, not its contents.")
    try:
        if name == "-":
            if sys.stdin is None:
                raise InputError("Standard input is closed. Name a file, or pipe one in.")
            yield _piped("standard input", sys.stdin.buffer)
            return
        path = Path(os.path.expanduser(name))
        path = path if path.is_file() else bundled_files().get(name, path)
        with path.open("rb") as file:
            if path.is_file():
                yield Source(name, file, path.stat().st_size, path)
            else:
                yield _piped(name, file)
    except FileNotFoundError:
        raise InputError(f"Cannot read {name}: no such file. {_suggestion(name)}") from None
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror or error}.") from None


@contextmanager
def memory_reported(name: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise InputError(f"{name} unpacks to more cells than there is memory for.") from None


@contextmanager
def damage_reported(name: str, what: str) -> Iterator[None]:
    """Decoders of binary formats raise errors of a dozen types, which all mean one thing."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        reason = str(error).partition("\n")[0][:120] or type(error).__name__
        raise InputError(f"{name} is a damaged {what} ({reason}). Save it again.") from None


def _piped(name: str, stream: BinaryIO) -> Source:
    kept = io.BytesIO()
    while block := stream.read(2**20):
        kept.write(block)
        if kept.tell() > MAX_BYTES:
            raise _too_long(name)
    return Source(name, kept, kept.tell())


def _too_long(name: str) -> InputError:
    return InputError(f"{name} is past the limit of {MAX_BYTES:,} bytes. Save it as .npy.")


def _suggestion(name: str) -> str:
    from difflib import get_close_matches

    close = get_close_matches(Path(name).stem.lower(), bundled_files(), n=1, cutoff=0.75)
    return f"Did you mean {close[0]}?" if close else "`mwgames games` lists the bundled games."
