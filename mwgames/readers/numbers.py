"""Numbers as people type them."""

from fractions import Fraction


def exact(cell: str, decimal: str = ".") -> Fraction | None:
    try:
        return Fraction(cell.replace(decimal, "."))
    except (ValueError, ZeroDivisionError):
        return None
