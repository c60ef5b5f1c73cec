"""From a table or a log of results to every player's margin against every other."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mwgames.analysis.bradley_terry import estimated_margins
from mwgames.analysis.forms import Form, find_form
from mwgames.core.arrays import Indices, Matrix, Vector
from mwgames.errors import InputError
from mwgames.readers.matches import Matches
from mwgames.text import counted, printable

MAX_PLAYERS = 5_000
_GAMES_A_CELL = 10  # the weight of one cell of a table against the fit's prior
_GROUPS_NAMED = _NAMES_A_GROUP = 3


@dataclass(frozen=True, eq=False)
class Matchups:
    """A complete antisymmetric table, and what it was made from."""

    margins: Matrix  # for win rates, the rate less one half, in the table's units
    met: NDArray[np.bool_]  # False where the margin is assumed, and on the diagonal
    form: Form
    win_rate: Vector  # out of 1, against those met; for margins, the share of them beaten
    played: Indices | None = None  # each player's number of matches, in a log

    @property
    def unmet(self) -> int:
        """The number of pairs that never met."""
        players = len(self.met)
        return (players * (players - 1) - int(np.count_nonzero(self.met))) // 2

    @property
    def cyclic(self) -> float:
        """The share of the margins' sum of squares that no ladder, r_i − r_j, can explain.

        The best ladder takes each row's mean as r, and the rest is orthogonal to it (Hodge).
        """
        scaled = self.margins / (self.margins.max() or 1)
        whole, means = np.vdot(scaled, scaled), scaled.mean(axis=1)
        return max(0.0, float(1 - 2 * len(means) * (means @ means) / whole)) if whole else 0.0


def from_table(values: Matrix, labels: Sequence[str], missing: str, form: Any) -> Matchups:
    """The antisymmetric part of a square table that is NaN where blank."""
    margins = values - values.T
    margins /= 2
    found = find_form(values, margins, form)
    np.fill_diagonal(margins, 0)
    if np.isnan(margins).any():
        given_once = values - found.total / 2
        given_once = np.where(np.isnan(given_once), -given_once.T, given_once)
        margins = np.where(np.isnan(margins), given_once, margins)
    met = ~np.isnan(margins)
    np.fill_diagonal(met, False)
    require_one_group(met, labels)
    np.copyto(margins, 0.0, where=~met)
    opponents = np.maximum(np.count_nonzero(met, axis=1), 1)
    lead = margins.sum(axis=1) / found.total if found.rates else np.sign(margins).sum(axis=1) / 2
    matchups = Matchups(margins, met, found, 0.5 + lead / opponents)
    # Margins have no natural scale: the widest stands for a sure win.
    scale = found.total if found.rates else 2 * margins.max()
    if matchups.unmet and missing == "fit" and scale:
        wins = np.where(met, _GAMES_A_CELL * (0.5 + margins / scale), 0.0)
        np.copyto(margins, scale * estimated_margins(wins), where=~met)
    return matchups


def tally(matches: Matches) -> tuple[Indices, Indices]:
    """How often each player beat each other, and, above the diagonal, how often they tied."""
    n = len(matches.labels)
    require_few_players(n)
    cells = (matches.first * n + matches.second) * 3 + (matches.outcome + 1)
    lost, tied, won = np.bincount(cells, minlength=3 * n * n).reshape(n, n, 3).transpose(2, 0, 1)
    return won + lost.T, np.triu(tied + tied.T)


def from_tally(won: Indices, tied: Indices, missing: str, shrink: float) -> Matchups:
    """Win rates, as if each pair had played `shrink` more matches that went as the fit expects."""
    wins = np.add(won, (tied + tied.T) / 2, dtype=np.float64)
    games = wins + wins.T
    met = games > 0
    fitted = estimated_margins(wins, cautious=shrink > 0)
    margins = ((wins - wins.T) / 2 + shrink * fitted) / np.where(met, games + shrink, 1)
    np.copyto(margins, fitted if missing == "fit" else 0.0, where=~met)
    played = games.sum(axis=1).astype(np.intp)
    return Matchups(margins, met, Form(1.0, True), wins.sum(axis=1) / np.maximum(played, 1), played)


def require_few_players(count: int) -> None:
    if count > MAX_PLAYERS:
        raise InputError(f"Ranking is limited to {MAX_PLAYERS:,} players; these are {count:,}.")


def require_one_group(met: NDArray[np.bool_], labels: Sequence[str]) -> None:
    """Refuse players that no chain of meetings links: nothing says who is the stronger."""
    groups, unseen = [], np.ones(len(met), bool)
    while unseen.any():
        before, frontier = unseen.copy(), np.array([unseen.argmax()])
        while len(frontier):
            unseen[frontier] = False
            frontier = np.flatnonzero(met[frontier].any(axis=0) & unseen)
        groups.append(np.flatnonzero(before & ~unseen))
    if len(groups) > 1:
        named = [_some_of(group, labels) for group in sorted(groups, key=len)[:_GROUPS_NAMED]]
        raise InputError(
            f"The players fall into {counted(len(groups), 'group')} that never met each other, so"
            f" they cannot be ranked together: {'; '.join(named)}"
            f"{'; …' if len(groups) > len(named) else '.'}"
            " Rank each group by itself, or add a result between them."
        )


def _some_of(group: Indices, labels: Sequence[str]) -> str:
    names = ", ".join(printable(labels[i], 30) for i in group[:_NAMES_A_GROUP])
    hidden = len(group) - _NAMES_A_GROUP
    return f"({names} and {hidden:,} more)" if hidden > 0 else f"({names})"
