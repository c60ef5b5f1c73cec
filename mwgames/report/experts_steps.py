"""A run round by round, as one would work it on paper."""

from fractions import Fraction
from typing import Any

import numpy as np
from rich.console import RenderableType

from mwgames.learning import WeightedMajority
from mwgames.learning.ballots import label_order, tally
from mwgames.report.experts import Lesson, cell
from mwgames.report.terminal import table
from mwgames.text import number

MOST_STEPS = 500
_LONGEST_DENOMINATOR = 10**12


def steps_json(lesson: Lesson) -> list[dict[str, Any]]:
    """The first rounds. A voter's weights and votes are fractions, written as text."""
    run, learner = lesson.run, lesson.learner
    count = min(len(run.played), MOST_STEPS)
    steps: list[dict[str, Any]] = [{"round": t + 1} for t in range(count)]
    if lesson.rounds.outcomes is not None:
        for step, said, outcome in zip(
            steps, lesson.predictions(), lesson.outcomes(), strict=False
        ):
            step |= {"prediction": said, "outcome": outcome}
    if not isinstance(learner, WeightedMajority):
        for t, step in enumerate(steps):
            step["loss"] = float(run.round_losses[t]) if run.scored[t].any() else None
            step["weights"] = run.played[t].tolist()
        return steps
    weights = learner.exact_weights([0] * learner.experts)
    totals = np.cumsum(run.loss_table[:count], axis=0).astype(int).tolist()
    for step, advice, mistakes in zip(steps, lesson.rounds.advice, totals, strict=False):
        votes = tally(advice, weights)
        weights = learner.exact_weights(mistakes)
        step["advice"] = list(advice)
        step["votes"] = [[k, _fraction(votes[k])] for k in sorted(votes, key=label_order)]
        step["weights"] = [
            _power(weight, learner.beta, m) for weight, m in zip(weights, mistakes, strict=True)
        ]
    return steps


def _fraction(value: Fraction) -> str:
    return str(value) if value.denominator <= _LONGEST_DENOMINATOR else f"≈{number(float(value))}"


def _power(value: Fraction, beta: Fraction, exponent: int) -> str:
    return str(value) if value.denominator <= _LONGEST_DENOMINATOR else f"({beta})^{exponent}"


def steps_report(lesson: Lesson) -> list[RenderableType]:
    steps = steps_json(lesson)
    parts: list[RenderableType]
    if lesson.rounds.kind == "votes":
        columns = ["Round", "Advice", "Votes", "Predicts", "Outcome", "Weights after"]
        parts = [table(columns, map(_vote_row, steps), "><<<<<"), "  * marks a mistake."]
    else:
        keys = [key for key in ("round", "prediction", "outcome", "loss") if key in steps[0]]
        rows = (
            [*(cell(step[key]) for key in keys), ", ".join(f"{w:.3f}" for w in step["weights"])]
            for step in steps
        )
        columns = [*(key.capitalize() for key in keys), "Weights played"]
        parts = [table(columns, rows, ">" * len(keys) + "<")]
    if rest := len(lesson.run.played) - len(steps):
        parts.append(f"  … and {rest:,} more; --output saves every round.")
    return [*parts, ""]


def _vote_row(step: dict[str, Any]) -> list[str]:
    said, outcome = step["prediction"], step["outcome"]
    wrong = None not in (said, outcome) and said != outcome
    return [
        str(step["round"]),
        " ".join(map(cell, step["advice"])),
        ", ".join(f"{cell(choice)}: {weight}" for choice, weight in step["votes"]),
        cell(said) + "*" * wrong,
        cell(outcome),
        ", ".join(step["weights"]),
    ]
