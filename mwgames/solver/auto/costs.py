"""Rough costs of each kind of step, in microseconds on a two-core machine.

Only their ratios matter. They are functions of sizes, never readings of the clock, so the same game
always takes the same path.
"""


def gradient_round(m: int, n: int) -> float:
    return 45 + 0.008 * (m + n) + 5e-5 * m * n


def pivot(m: int, n: int) -> float:
    return 18 + 0.008 * (m + n) + 2e-5 * m * n


def newton(m: int, n: int) -> float:
    """A whole interior-point run, which is about eight steps at full size."""
    short, long = sorted((m, n))
    return 8 * (400 + 0.8e-5 * short**2 * (long + short / 2))
