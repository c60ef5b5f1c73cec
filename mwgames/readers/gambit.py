"""Gambit's .nfg: the players, their strategies, then payoffs or numbered outcomes.

Cells are listed with the row player's strategy changing fastest.
"""

import re
from fractions import Fraction
from functools import cache

import numpy as np

from mwgames.core.game import Game
from mwgames.errors import InputError
from mwgames.readers.limits import check_cells
from mwgames.readers.numbers import complaint, exact
from mwgames.readers.pairs import Pair, constant_sum
from mwgames.text import counted

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[{}"]|[^\s{}",]+', re.DOTALL)


class _Tokens:
    def __init__(self, name: str, text: str) -> None:
        self.name, self.text = name, text
        self._found = _TOKEN.finditer(text)
        self.next, self._at, self._taken_at = "", 0, 0
        self._exact = cache(exact)
        self.take()

    def take(self) -> str:
        taken, found = self.next, next(self._found, None)
        self._taken_at = self._at
        self.next, self._at = (found[0], found.start()) if found else ("", self._at)
        return taken

    def error(self, problem: str) -> InputError:
        line = self.text.count("\n", 0, self._taken_at) + 1
        return InputError(f"{self.name}, line {line}: {problem}")

    def expect(self, pattern: str, what: str) -> str:
        if not re.fullmatch(pattern, token := self.take(), re.DOTALL):
            found = repr(token[:40]) if token else "the end of the file"
            raise self.error(f"expected {what}, but found {found}.")
        return token

    def string(self) -> str:
        return re.sub(r'\\(["\\])', r"\1", self.expect('".*"', "a name in quotes")[1:-1])

    def count(self) -> int:
        return int(self.expect("[0-9]{1,30}", "a whole number"))

    def names(self) -> list[str]:
        self.expect("{", "{")
        names = []
        while self.next != "}":
            names.append(self.string())
        self.take()
        return names

    def pair(self) -> Pair:
        return self._payoff(), self._payoff()

    def _payoff(self) -> Fraction:
        token = self.take()
        if (payoff := self._exact(token)) is None:
            raise self.error(complaint(token) if token else "the file ends before the payoffs do.")
        return payoff


def read_nfg(name: str, data: bytes) -> Game:
    tokens = _Tokens(name, data.decode())
    for pattern, what in ("NFG", "NFG"), ("1", "version 1"), ("[RD]", "R or D"):
        tokens.expect(pattern, what)
    tokens.string()
    players = tokens.names()
    if len(players) != 2:
        raise tokens.error(f"the game has {counted(len(players), 'player')}; only two are solved.")
    tokens.expect("{", "{")
    rows, cols = (tokens.names(), tokens.names()) if tokens.next == "{" else ([], [])
    m, n = (len(rows), len(cols)) if rows or cols else (tokens.count(), tokens.count())
    tokens.expect("}", "} after two players' strategies")
    check_cells(name, m, n)
    if tokens.next.startswith('"'):
        tokens.string()  # a comment
    cells = (
        _outcomes(tokens, m * n) if tokens.next == "{" else [tokens.pair() for _ in range(m * n)]
    )
    tokens.expect("", f"the end of the file after {m} × {n} cells")

    def place(i: int, j: int) -> str:
        return f"{name}, row {i + 1}, column {j + 1}"

    note = constant_sum(((cell, (k % m, k // m)) for k, cell in enumerate(cells)), place)
    table = [[cell[0] for cell in cells[i::m]] for i in range(m)]
    labels = (side if any(side) else [] for side in (rows, cols))
    rows, cols = ([move or str(k + 1) for k, move in enumerate(side)] for side in labels)
    return Game(np.array(table, float), rows, cols, [note], lambda: [row[:] for row in table])


def _outcomes(tokens: _Tokens, count: int) -> list[Pair]:
    """A list of outcomes, then the number of one for each cell. Outcome 0 pays nothing."""
    outcomes = [(Fraction(), Fraction())]
    tokens.take()
    while tokens.next != "}":
        tokens.expect("{", "an outcome")
        tokens.string()
        outcomes.append(tokens.pair())
        tokens.expect("}", "} after two payoffs")
    tokens.take()
    cells = []
    for _ in range(count):
        if (k := tokens.count()) >= len(outcomes):
            raise tokens.error(f"there is no outcome {k}; the file lists {len(outcomes) - 1}.")
        cells.append(outcomes[k])
    return cells
