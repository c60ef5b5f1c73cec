"""Numbers and users' labels as text."""

import math
import unicodedata

# Controls, line and paragraph separators, surrogates; and the marks that reorder a line.
_UNSAFE_CATEGORIES = {"Cc", "Cs", "Zl", "Zp"}
_REORDERING = set("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def printable(text: object, width: int | None = None) -> str:
    """The text with control characters spelled out, cut to `width` characters if given."""
    shown = str(text)
    if not shown.isprintable():
        shown = "".join(ascii(char)[1:-1] if _is_unsafe(char) else char for char in shown)
    return shown if width is None or len(shown) <= width else shown[: width - 1] + "…"


def _is_unsafe(char: str) -> bool:
    return char in _REORDERING or unicodedata.category(char) in _UNSAFE_CATEGORIES


def number(value: float, digits: int = 6) -> str:
    """The value to so many significant digits, with no minus sign on zero."""
    return f"{value + 0.0:.{digits}g}"


def number_within(value: float, error: float) -> str:
    """The value with only the digits that an uncertainty of `error` leaves meaningful."""
    if abs(value) <= error:
        return "0"
    if error <= 0:
        return number(value, 15)
    return number(value, min(15, 1 + int(math.log10(abs(value)) - math.log10(error))))


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """'1 row', '1,200 rows'."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
