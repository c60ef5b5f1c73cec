"""A log of matches, one a line: two players and a winner."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from mwgames.core.arrays import Indices
from mwgames.errors import InputError
from mwgames.readers.verdicts import (
    SIDES,
    UNKNOWN,
    is_result,
    side_outcomes,
    squeezed,
)
from mwgames.text import counted, printable

_WINNER_HEADERS = ("winner", "wonby", "whowon")
_RESULT_HEADERS = ("result", "outcome", "score", "win", "won", "ftr")  # or a long table's payoffs
_WIDEST_GUESSED = 12


class Lines(Protocol):
    """What a log needs of `Records`; columns in memory offer the same."""

    @property
    def names(self) -> Sequence[str] | None: ...
    @property
    def notes(self) -> Sequence[str]: ...
    @property
    def width(self) -> int: ...
    def is_numeric(self, k: int) -> bool: ...
    def codes(self, *ks: int) -> tuple[list[str], list[Indices]]: ...
    def place(self, i: int, k: int) -> str: ...


@dataclass(frozen=True, eq=False)
class Matches:
    labels: list[str]  # in order of appearance
    first: Indices
    second: Indices
    outcome: NDArray[np.int8]  # 1 where the first player won, -1 where the second did, 0 for a tie
    notes: list[str]


def names_a_winner(names: Sequence[str] | None) -> bool:
    return _find(names, *_WINNER_HEADERS, *_RESULT_HEADERS) is not None


def to_matches(
    lines: Lines, players: Sequence[Any] | None = None, winner: Any = None
) -> Matches | None:
    """The log that the lines hold, or None if they are no log.

    `players` and `winner` name columns, or count them from 1, where the header does not say.
    """
    verdict = _find(lines.names, *_WINNER_HEADERS) if winner is None else _column(lines, winner)
    certain = verdict is not None or players is not None
    if verdict is None:
        verdict = _find(lines.names, *_RESULT_HEADERS)
    if verdict is None:
        verdict = lines.width - 1
        if not certain and (not 3 <= lines.width <= _WIDEST_GUESSED or lines.is_numeric(verdict)):
            return None
    sides = _player_columns(lines, verdict, players, certain)
    if sides is None:
        return None
    numbered = set() if certain else set(map(lines.is_numeric, sides))
    if True in numbered and (False in numbered or not names_a_winner(lines.names)):
        return None  # a table's cells, not players' numbers
    texts, (first, second, word) = lines.codes(*sides, verdict)
    headers = [lines.names[k] if lines.names else "" for k in (*sides, verdict)]
    seen = np.full(len(texts), 2 * len(first))
    np.minimum.at(seen, first, np.arange(0, 2 * len(first), 2))
    np.minimum.at(seen, second, np.arange(1, 2 * len(first), 2))
    present = np.argsort(seen)[: np.count_nonzero(seen < 2 * len(first))]
    if not certain and any(is_result(texts[code]) for code in present):
        return None
    labels, player, notes = _identify(texts, present, first, second)
    first, second = player[first], player[second]
    outcome = _outcomes(texts, player, first, second, word, headers)
    unknown = outcome == UNKNOWN
    if not certain and unknown.mean() > (0 if lines.is_numeric(verdict) else 0.5):
        return None
    if "" in labels:
        blank = labels.index("")
        i = int(np.argmax((first == blank) | (second == blank)))
        raise InputError(f"{lines.place(i, sides[int(first[i] != blank)])}: a player has no name.")
    if unknown.any():
        i = int(unknown.argmax())
        shown = [
            printable(name, 30) for name in (texts[word[i]], labels[first[i]], labels[second[i]])
        ]
        raise InputError(
            f"{lines.place(i, verdict)}: the winner is {repr(shown[0]) if shown[0] else 'blank'}."
            f" Write {shown[1]}, {shown[2]} or tie, or sides such as left and right throughout."
        )
    if mirrors := int(np.count_nonzero(first == second)):
        notes.append(f"left out {counted(mirrors, 'match', 'matches')} of a player against itself")
        first, second, outcome = (part[first != second] for part in (first, second, outcome))
    if not len(first):
        raise InputError("The log holds no match between two players.")
    return Matches(labels, first, second, outcome, [*lines.notes, *notes])


def _identify(
    texts: list[str], present: Indices, first: Indices, second: Indices
) -> tuple[list[str], Indices, list[str]]:
    """The players' names, the player that each text names (or -1), and notes.

    Names that differ only in case or spacing are one player, unless two such names ever meet.
    """
    for keys in ([" ".join(text.casefold().split()) for text in texts], texts):
        spelling = {keys[code]: texts[code] for code in present[::-1]}
        index = {key: k for k, key in enumerate(dict.fromkeys(keys[code] for code in present))}
        player = np.array([index.get(key, -1) for key in keys], dtype=np.intp)
        if len(index) == len(present) or not np.any(
            (player[first] == player[second]) & (first != second)
        ):
            break
    merged = [code for code in present if texts[code] != spelling[keys[code]]]
    notes = [
        f"read {printable(texts[code], 30)} as {printable(spelling[keys[code]], 30)}"
        for code in merged[:5]
    ]
    return [spelling[key] for key in index], player, notes


def _outcomes(
    texts: list[str],
    player: Indices,
    first: Indices,
    second: Indices,
    word: Indices,
    headers: list[str],
) -> NDArray[np.int8]:
    """Read the winners as names or as sides, whichever explains more lines.

    Players may well be called A and B, or 1 and 2, so no single line can tell.
    """
    named = player[word]
    by_name = (named == first).astype(np.int8) - ((named == second) & (named != first))
    is_name = (named == first) | (named == second)
    if is_name.all():
        return by_name
    used = np.flatnonzero(np.bincount(word))
    meaning = np.full(len(texts), UNKNOWN, np.int8)
    meaning[used] = side_outcomes([texts[code] for code in used], headers[:2], headers[2])
    by_side = meaning[word]
    if not is_name.any():
        return by_side
    by_name = np.where(is_name, by_name, np.where(player < 0, meaning, UNKNOWN)[word])
    return min(by_name, by_side, key=lambda outcome: np.count_nonzero(outcome == UNKNOWN))


def _player_columns(
    lines: Lines, verdict: int, chosen: Sequence[Any] | None, certain: bool
) -> tuple[int, int] | None:
    """By choice, by their headers, or as the only two columns that share names."""
    if chosen is not None:
        if isinstance(chosen, str) or len(chosen) != 2:
            raise InputError("--players takes two columns.")
        return _column(lines, chosen[0]), _column(lines, chosen[1])
    if (loser := _find(lines.names, "loser")) is not None and certain:
        return verdict, loser
    others = [k for k in range(lines.width) if k != verdict]
    if len(others) == 2:
        return others[0], others[1]
    for names in SIDES:
        one, two = (_find(lines.names, name) for name in names)
        if one is not None and two is not None and verdict not in (one, two):
            return one, two
    names_in = {k: set(lines.codes(k)[0]) - {""} for k in others if not lines.is_numeric(k)}
    pairs = [(j, k) for j, k in combinations(names_in, 2) if names_in[j] & names_in[k]]
    if len(pairs) == 1:
        return pairs[0]
    if certain:
        raise InputError(
            "Cannot tell which two columns hold the players. Name them with --players."
        )
    return None


def _find(names: Sequence[str] | None, *wanted: str) -> int | None:
    header = [squeezed(name) for name in names or ()]
    return next((header.index(name) for name in wanted if name in header), None)


def _column(lines: Lines, choice: Any) -> int:
    found = _find(lines.names, squeezed(str(choice)))
    if found is None and str(choice).isdecimal() and 1 <= int(choice) <= lines.width:
        return int(choice) - 1
    if found is None:
        known = printable(", ".join(lines.names or ()), 200) or f"1 to {lines.width}"
        raise InputError(f"There is no column {printable(choice, 30)}. The columns are {known}.")
    return found
