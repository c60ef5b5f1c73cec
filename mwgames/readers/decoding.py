"""Bytes in any usual encoding, as UTF-8 with one kind of line end.

Text stays UTF-8 until a cell is needed: as a `str`, one emoji would quadruple a large file.
"""

import codecs

from mwgames.errors import InputError

_NARROW = ["utf_8", "cp1252"]  # in order of preference
_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]


def to_utf8(name: str, data: bytes, encoding: str | None) -> tuple[bytes, list[str]]:
    """The text, and a note if its encoding was a guess."""
    notes = []
    if encoding is None and not (data.isascii() and b"\0" not in data):
        encoding = _encoding_of(name, data)
        notes = ["read as Windows-1252 text"] if encoding == "cp1252" else []
        encoding = None if encoding == "utf_8" else encoding
    if encoding is not None:
        try:
            data = data.decode(encoding).encode()
        except LookupError:
            raise InputError(f"--encoding {encoding} is unknown. Try utf-8 or cp1252.") from None
        except ValueError:
            raise InputError(f"{name} is not {encoding} text. Give another --encoding.") from None
    data = data.removeprefix(codecs.BOM_UTF8)
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n")
        data = data.replace(b"\r", b"\n")
    return data, notes


def _encoding_of(name: str, data: bytes) -> str:
    from charset_normalizer import from_bytes

    wide = 8 * data[:4096].count(0) > len(data[:4096])
    # Digits are most of a table and say nothing of a narrow encoding. Nor is a table prose,
    # so no candidate is dropped for looking like a mess.
    matches = from_bytes(
        data if wide else data.translate(None, b"0123456789"),
        cp_isolation=_WIDE if wide else _NARROW,
        threshold=1e9,
        preemptive_behaviour=False,
    )
    if not matches:
        raise InputError(
            f"{name} is not text in UTF-8, UTF-16 or Windows-1252. "
            "If it is text, name its encoding with --encoding."
        )
    if wide:
        return max(matches, key=lambda match: str(match)[:4096].count("\n")).encoding
    return min((match.encoding for match in matches), key=_NARROW.index)
