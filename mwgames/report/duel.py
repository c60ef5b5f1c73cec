"""What the machine says while a person plays against it."""

from collections.abc import Sequence
from typing import Any

from rich.console import RenderableType

from mwgames.analysis.duel import Duel, Turn
from mwgames.core.solution import describe_mixture
from mwgames.report.terminal import heading, label, table
from mwgames.text import counted, number, number_within, printable

_MOST_REPLIES_SHOWN = 8
_OPPONENTS = {
    "hedge": "Hedge, which learns from your moves",
    "equilibrium": "the equilibrium, which ignores your moves",
}


def opening_lines(duel: Duel, keys: Sequence[str]) -> list[RenderableType]:
    shown = duel.replies if len(duel.replies) <= _MOST_REPLIES_SHOWN else []
    rows = [
        [key, label(move), *map(number, gains[: len(shown)])]
        for key, move, gains in zip(keys, duel.moves, duel.gains, strict=True)
    ]
    cells = "pays" if duel.loss else "wins"
    return [
        heading(f"You play the {duel.side}s against {_OPPONENTS[duel.against]}."),
        f"The game's cells are what the row player {cells}; every number here is what you win.",
        table(["", "Your move", *map(label, shown)], rows, "><" + ">" * len(shown)),
        f"The value to you is {number_within(duel.value, duel.value_error)} a round. Regret is"
        " how much more your best single move would have scored.",
        "Type a move's name or number. To stop, type quit or press Ctrl-D.",
    ]


def prompt(duel: Duel) -> str:
    return f"Round {len(duel.turns) + 1}. The machine has chosen. Your move: "


def not_understood(typed: str, keys: Sequence[str]) -> str:
    return (
        f"'{printable(typed, 30)}' does not pick out one move."
        f" Type its name, {keys[0]} to {keys[-1]}, or quit."
    )


def turn_line(duel: Duel, turn: Turn) -> str:
    return (
        f"  {label(duel.moves[turn.move])} against {label(duel.replies[turn.reply])}:"
        f" you win {number(turn.gain)}. Score {number(turn.score)}, regret {number(turn.regret)}."
    )


def closing_lines(duel: Duel) -> list[RenderableType]:
    hindsight, rounds = duel.hindsight(), len(duel.turns)
    if hindsight is None:
        return ["No round was played."]
    value = number_within(duel.value, duel.value_error)
    if hindsight.exploitability:
        verdict = (
            f"That could have been exploited: always answering"
            f" {label(duel.replies[hindsight.punishing_reply])} holds you to"
            f" {number(hindsight.punished_gain, 4)} a round,"
            f" {number(hindsight.exploitability, 4)} below the value. A mixture that cannot be"
            f" exploited: {describe_mixture(duel.safe_mixture, duel.moves)}."
        )
    else:
        verdict = "No single reply could have exploited those frequencies: they are optimal."
    return [
        "",
        heading(f"Score {number(duel.score)} in {counted(rounds, 'round')}"),
        f"That is {number(duel.score / rounds, 4)} a round, where the value is {value}.",
        f"Always playing {label(duel.moves[hindsight.best_move])} against the same replies would"
        f" have scored {number(hindsight.best_score)}: your regret is"
        f" {number(duel.turns[-1].regret)}.",
        f"You played {describe_mixture(hindsight.frequencies, duel.moves)}.",
        verdict,
        f"To repeat the machine's draws, add --seed {duel.seed}.",
    ]


def duel_json(duel: Duel) -> dict[str, Any]:
    hindsight = duel.hindsight()
    return {
        "against": duel.against,
        "side": duel.side,
        "seed": duel.seed,
        "moves": list(duel.moves),
        "replies": list(duel.replies),
        "value": duel.value,
        "rounds": len(duel.turns),
        "score": duel.score,
        "regret": duel.turns[-1].regret if duel.turns else 0.0,
        "turns": [turn._asdict() for turn in duel.turns],
        "hindsight": hindsight and hindsight._asdict(),
    }
