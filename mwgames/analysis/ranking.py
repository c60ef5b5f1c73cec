"""Nash averaging: rate every player against the maximum-entropy equilibrium of the match-ups."""

import math
from collections.abc import Sequence
from dataclasses import fields, replace
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from mwgames.analysis.bootstrap import MAX_SAMPLES, bootstrap_intervals
from mwgames.analysis.copies import Copies, find_copies
from mwgames.analysis.entropy import default_tolerance, max_entropy
from mwgames.analysis.matchups import (
    Matchups,
    from_table,
    from_tally,
    require_few_players,
    require_one_group,
    tally,
)
from mwgames.analysis.standings import LeagueRanking, Ranking, TaskRanking
from mwgames.analysis.tasks import rescale
from mwgames.core.arrays import Indices, Matrix, Vector
from mwgames.core.certificate import certify
from mwgames.core.payoffs.dense import Dense
from mwgames.core.referee import Progress
from mwgames.core.solution import Bounds
from mwgames.errors import InputError, require_count
from mwgames.readers.matches import Matches
from mwgames.readers.results import Grid, as_results

DEFAULT_SHRINK = 4.0
_ROUNDING = 4 * float(np.finfo(float).eps)


def rank(
    table: Any,
    *,
    tasks: bool = False,
    form: str | float | None = None,
    missing: str = "fit",
    shrink: float | None = None,
    players: Sequence[str | int] | None = None,
    winner: str | int | None = None,
    bootstrap: int | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Ranking:
    """Find each player's probability in the maximum-entropy equilibrium, and its margin against it.

    `table` is a list of lists, an array, a DataFrame, a Game or the path of a file. It holds:

    - margins or win rates of each row against each column, with NaN or None for blanks. `form`,
      "margins" or a total such as 100, says which if the table does not;
    - or one match a row: two players and the winner, as a name, a side or a tie. Each pair's win
      rate moves towards a Bradley–Terry fit as if by `shrink` more matches (4 unless given), and
      `bootstrap` resamples of the log, drawn from `seed`, give intervals. `players` and `winner`
      name the columns, if their headers do not;
    - or, with `tasks`, the score of each row's agent on each column's task.

    Pairs that never met get the fit's estimate or, with `missing="even"`, are level.
    """
    _check_options(missing, shrink, bootstrap, seed)
    results = as_results(table, tasks, players, winner)
    if form is not None and (tasks or isinstance(results, Matches)):
        raise InputError("--form is for a square table of match-ups, not for logs or tasks.")
    if isinstance(results, Matches):
        shrink = DEFAULT_SHRINK if shrink is None else shrink
        return _rank_log(results, missing, shrink, bootstrap, seed, progress)
    if bootstrap or shrink is not None:
        raise InputError(
            f"--{'bootstrap' if bootstrap else 'shrink'} needs a log with one match a line:"
            " a table does not say how many matches lie behind each cell."
        )
    if tasks:
        return _rank_agents(results, progress)
    require_few_players(max(results.values.shape))
    square = results.square()
    matchups = from_table(square.values, square.players, missing, form)
    return _rank_league(matchups, square.players, square.notes, missing, progress)


def _check_options(missing: str, shrink: float | None, bootstrap: int | None, seed: int) -> None:
    if missing not in ("fit", "even"):
        raise InputError(f"--missing must be fit or even, not {missing!r}.")
    if shrink is not None and not (isinstance(shrink, Real) and 0 <= shrink < math.inf):
        raise InputError(f"--shrink must be a number of matches from 0 up, not {shrink!r}.")
    require_count("--bootstrap", bootstrap, least=0)
    require_count("--seed", seed, least=0)
    if bootstrap and bootstrap > MAX_SAMPLES:
        raise InputError(f"--bootstrap is limited to {MAX_SAMPLES:,} samples.")


class _Equilibrium(NamedTuple):
    bounds: dict[str, Any]
    probability: Vector
    rating: Vector
    reply: Vector


def _equilibrium(
    payoffs: Matrix, rows: Copies, cols: Copies, progress: Progress | None
) -> _Equilibrium:
    """Solve the game without its copies, then certify the shared-out answer on the whole game.

    Where `rows is cols` the game is symmetric, and one mixture serves both sides.
    """
    whole = payoffs.shape == (len(rows.kept), len(cols.kept))
    merged = payoffs if whole else payoffs[np.ix_(rows.kept, cols.kept)]
    solution = max_entropy(merged, progress=progress)
    y = cols.split(solution.col_strategy)
    x = y if rows is cols else rows.split(solution.row_strategy)
    proof = certify(payoffs, x, y)
    bounds = {field.name: getattr(solution, field.name) for field in fields(Bounds)}
    bounds |= {"lower": proof.lower, "upper": proof.upper}
    rating = proof.row_payoffs - (0.0 if rows is cols else proof.value)
    if solution.converged:
        bounds["tol"] = tol = max(solution.tol or 0.0, default_tolerance(Dense(payoffs), proof))
        bounds["outcome"] = "converged" if proof.gap <= tol else "stalled"
        rating[(x > 0) | (rating >= -proof.gap)] = 0.0
    return _Equilibrium(bounds, x, rating, y)


def _rank_league(
    matchups: Matchups, labels: list[str], notes: list[str], missing: str, progress: Progress | None
) -> LeagueRanking:
    estimated = matchups.unmet or matchups.played is not None
    noise = _ROUNDING * (abs(matchups.form.total) + (matchups.margins.max() if estimated else 0))
    copies = find_copies(matchups.margins, noise)
    found = _equilibrium(matchups.margins, copies, copies, progress)
    return LeagueRanking(
        **found.bounds,
        labels=labels,
        probability=found.probability,
        rating=found.rating,
        win_rate=matchups.win_rate,
        copies=copies.repeated(),
        notes=notes,
        matchups=matchups,
        missing=missing,
    )


def _rank_log(
    matches: Matches,
    missing: str,
    shrink: float,
    samples: int | None,
    seed: int,
    progress: Progress | None,
) -> LeagueRanking:
    def rate(won: Indices, tied: Indices) -> tuple[Vector, Vector]:
        matchups = from_tally(won, tied, missing, shrink)
        sample = _rank_league(matchups, matches.labels, [], missing, None)
        if sample.outcome == "interrupted":
            raise KeyboardInterrupt
        return sample.probability, sample.rating

    won, tied = tally(matches)
    linked = won + tied > 0
    require_one_group(linked | linked.T, matches.labels)
    matchups = from_tally(won, tied, missing, shrink)
    ranking = _rank_league(matchups, matches.labels, matches.notes, missing, progress)
    ranking = replace(ranking, shrink=shrink)
    if not samples or ranking.outcome == "interrupted":
        return ranking
    intervals = bootstrap_intervals(won, tied, rate, samples, seed)
    finished = intervals is not None and intervals.samples == samples
    return replace(
        ranking, intervals=intervals, outcome=ranking.outcome if finished else "interrupted"
    )


def _rank_agents(grid: Grid, progress: Progress | None) -> TaskRanking:
    scores = rescale(grid)
    telling = np.flatnonzero(scores.telling)
    payoffs = scores.rescaled[:, telling]
    agents, tasks = find_copies(payoffs, scores.noise), find_copies(payoffs.T, scores.noise)
    found = _equilibrium(payoffs, agents, tasks, progress)
    weights = np.zeros(len(scores.labels))
    weights[telling] = found.reply
    return TaskRanking(
        **found.bounds,
        labels=grid.players,
        probability=found.probability,
        rating=found.rating,
        win_rate=scores.win_rate,
        copies=agents.repeated(),
        notes=grid.notes,
        scores=scores,
        task_probability=weights,
        task_copies=[telling[group].tolist() for group in tasks.repeated()],
    )
