"""The one error that bad input raises, and the checks of options that raise it."""

import math
from numbers import Integral, Real


class InputError(ValueError):
    """Input that cannot be used. The message names the place, the cause and the way out."""


def require_positive(name: str, value: object) -> None:
    """Accept None, which stands for an option left out, or a finite number above zero."""
    if value is None:
        return
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise InputError(f"{name} must be a finite number above zero, not {value!r}.")


def require_count(name: str, value: object, least: int = 1) -> None:
    """Accept None, which stands for an option left out, or a whole number from `least` up."""
    if value is None:
        return
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
