"""However an array or a frame marks a blank, the expert sleeps."""

import numpy as np
import pandas as pd
import pytest

from mwgames.learning import Mixture, WeightedMajority


@pytest.mark.parametrize("kind", [Mixture, WeightedMajority])
@pytest.mark.parametrize(
    "table",
    [
        np.ma.array([[1, -99], [2, 2]], mask=[[0, 1], [0, 0]]),
        pd.DataFrame({"a": [1, 2], "b": [None, 2]}, dtype="Int64").to_numpy(),
    ],
)
def test_masked_cells_and_na_sleep(kind, table):
    run = kind(2).run(table, [1, 2])
    assert list(run.predictions) == [1, 2] and run.scored.tolist() == [[True, False], [True, True]]
    assert kind(2).predict(table[0]) == 1
