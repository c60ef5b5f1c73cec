"""Learning from experts: voting, combining forecasts, and the classifiers built on them."""

from mwgames.learning.adahedge import AdaHedge, Mixture
from mwgames.learning.boosting import AdaBoost
from mwgames.learning.exp3 import Exp3
from mwgames.learning.hedge import FixedShare, Hedge
from mwgames.learning.linear import NotSeparableWarning, Perceptron, Winnow
from mwgames.learning.run import Run
from mwgames.learning.stumps import Stump, margin_game
from mwgames.learning.voting import (
    Halving,
    NoPerfectExpertWarning,
    RandomizedWeightedMajority,
    WeightedMajority,
)

__all__ = [
    "AdaBoost",
    "AdaHedge",
    "Exp3",
    "FixedShare",
    "Halving",
    "Hedge",
    "Mixture",
    "NoPerfectExpertWarning",
    "NotSeparableWarning",
    "Perceptron",
    "RandomizedWeightedMajority",
    "Run",
    "Stump",
    "WeightedMajority",
    "Winnow",
    "margin_game",
]
