"""Who won, as people write it: a name, a side or a tie."""

import re
from collections.abc import Sequence

from mwgames.errors import InputError

FIRST, TIE, SECOND, UNKNOWN = 1, 0, -1, 2

# What the two sides are called, in a header or as the winner.
SIDES = [
    *(
        (stem + one, stem + two)
        for stem in ("player", "model", "agent", "team", "deck", "bot", "p", "")
        for one, two in ("12", "ab")
    ),
    ("left", "right"),
    ("first", "second"),
    ("home", "away"),
    ("hometeam", "awayteam"),
    ("white", "black"),
    ("player", "opponent"),
]
_TIES = {"tie", "tied", "draw", "drawn", "even", "both", "neither", "bothbad", "tiebothbad", "="}
_TIES |= {"1/2", "½", "1/21/2", "½½", "0.50.5"}
_CHESS = {"1-0": FIRST, "0-1": SECOND}
# Single letters mean something only together: in H, D, A the A is the second player.
_LETTERS = [{"h": FIRST, "d": TIE, "a": SECOND}, {"l": FIRST, "t": TIE, "r": SECOND}]
_FIRST_PLAYERS_VIEW = {"d": TIE, "t": TIE}
_FIRST_PLAYERS_VIEW |= dict.fromkeys(("w", "win", "won", "true", "yes"), FIRST)
_FIRST_PLAYERS_VIEW |= dict.fromkeys(("l", "loss", "lose", "lost", "false", "no"), SECOND)


def squeezed(text: str) -> str:
    """'Player 1', 'player_1' and 'PLAYER1' are one word."""
    return re.sub(r"[\s_()\-–]", "", text.casefold())


def is_result(text: str) -> bool:
    """Whether this is a result and could not be a player's name."""
    return text in _CHESS or squeezed(text) in {"tie", "draw", "win", "loss", "1/2", "1/21/2"}


def side_outcomes(words: Sequence[str], sides: Sequence[str], column: str) -> list[int]:
    """What each distinct word in the winner's column means, if it is not a name.

    `sides` are the headers of the players' columns, if any, and `column` is this column's own.
    """
    numbers = [_number(word) for word in words]
    scores = _numbered({number for number in numbers if number is not None}, squeezed(column))
    meanings = dict.fromkeys(_TIES, TIE) | {"d": TIE, "x": TIE}
    for first, second in SIDES:
        meanings |= {first: FIRST, second: SECOND}
    used = {squeezed(word) for word in words} - _TIES
    for scheme in (_FIRST_PLAYERS_VIEW, *_LETTERS):
        if used <= scheme.keys() and used not in ({"a"}, {"a", "d"}, {"l"}, {"l", "t"}):
            meanings |= scheme
            break
    meanings |= dict(zip(map(squeezed, sides), (FIRST, SECOND), strict=False))
    meanings.pop("", None)
    return [
        scores.get(number, UNKNOWN)
        if number is not None
        else _CHESS.get(word.replace("–", "-"), meanings.get(squeezed(word), UNKNOWN))
        for word, number in zip(words, numbers, strict=True)
    ]


def _number(word: str) -> float | None:
    plain = word.replace(",", ".").replace("−", "-")
    return float(plain) if re.fullmatch(r"[+-]?\d*\.?\d+", plain) else None


def _numbered(used: set[float], column: str) -> dict[float, int]:
    """Numbers name the side (1, 2, and 0 for a tie) or give the first player's score."""
    if 2 in used:
        return {1: FIRST, 2: SECOND, 0: TIE}
    if -1 in used:
        return {1: FIRST, -1: SECOND, 0: TIE}
    if used == {0, 1} and column == "winner":
        raise InputError(
            "The winner is always 0 or 1, which could be the first player's score or the winning"
            " side counted from 0. Name the column `score` for the former, or write 1 and 2."
        )
    return {1: FIRST, 0: SECOND, 0.5: TIE}
