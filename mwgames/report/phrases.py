"""Words and numbers that the lesson, the race, the duel and their pictures share."""

from collections.abc import Callable, Sequence
from decimal import Context, Decimal
from fractions import Fraction

from mwgames.analysis.gains import Amount, Gains
from mwgames.analysis.graphical import Graph
from mwgames.core.game import Game
from mwgames.text import fraction_text, number

LEARNERS = {
    "hedge": "Hedge",
    "optimistic": "Optimistic Hedge",
    "best-response": "Hedge against best response",
    "fictitious-play": "Fictitious play",
    "regret-matching": "Regret matching",
}
HEAD_START = (
    "Equal weights are already an equilibrium here, so each player's first move is counted twice"
    " to leave something to learn."
)

_READABLE_DENOMINATOR = 10**7
_LONGEST_NUMBER = 45
_LINES_NAMED = 10


def fraction(amount: Amount) -> str:
    """'2/3' where a person can read it, else '≈0.666667'."""
    if not isinstance(amount, Fraction):
        return number(amount, 8)
    text = fraction_text(amount)
    if amount.denominator <= _READABLE_DENOMINATOR and len(text) <= _LONGEST_NUMBER:
        return text
    rounded = _decimal(amount, 6)
    return f"{'' if rounded == amount else '≈'}{rounded:g}"


def payoff_writer(gains: Gains) -> Callable[[Amount], str]:
    """Write payoffs as decimals where the game's own cells are decimals, else as fractions."""
    if not gains.whole:
        return fraction
    denominators = {gains.whole.least.denominator, gains.whole.unit.denominator}
    if denominators == {1} or any(10 ** d.bit_length() % d for d in denominators):
        return fraction

    def write(amount: Amount) -> str:
        exact = _decimal(Fraction(amount), 18)
        return f"{exact:g}" if exact == amount else fraction(amount)

    return write


def _decimal(amount: Fraction, digits: int) -> Decimal:
    return Context(prec=digits).divide(amount.numerator, amount.denominator)


def listed(names: Sequence[str], total: int | None = None) -> str:
    """'a, b and c'; or 'a, b and 7 more', if there are `total` in all."""
    if total and total > len(names):
        names = [*names, f"{total - len(names):,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def graph_moves(graph: Graph, game: Game) -> tuple[Sequence[str], Sequence[str]]:
    """The labels of the two moves that are mixed, and of the replies."""
    sides = game.row_labels, game.col_labels
    return sides if graph.side == "row" else sides[::-1]


def graph_lines(graph: Graph) -> list[int]:
    """The lines worth naming: all of a few, else the part of the envelope around its best point."""
    if len(graph.lines) <= _LINES_NAMED:
        return list(range(len(graph.lines)))
    return [graph.replies[k] for k in graph_pieces(graph)]


def graph_pieces(graph: Graph) -> range:
    """The pieces of the envelope that are nearest to its best point."""
    peak = [corner.p for corner in graph.corners].index(graph.best[0])
    first = max(0, min(peak - _LINES_NAMED // 2, len(graph.replies) - _LINES_NAMED))
    return range(len(graph.replies))[first : first + _LINES_NAMED]
