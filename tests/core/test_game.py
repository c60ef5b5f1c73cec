from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import mwgames

CELLS = [[4, 1], [1, 2]]
SPARSE = (
    scipy.sparse.csr_array,
    scipy.sparse.csc_matrix,
    scipy.sparse.coo_array,
    scipy.sparse.lil_array,
    scipy.sparse.dia_array,
)


@pytest.mark.parametrize(
    "game",
    [
        CELLS,
        ((4, 1), (Fraction(1), Decimal(2))),
        *(np.array(CELLS, kind) for kind in ("u1", "i8", "f2", "f4", ">f8", "g", object)),
        np.asfortranarray(CELLS, float),
        np.repeat(np.array(CELLS, float), 2, axis=1)[:, ::2],
        np.ma.array(CELLS),
        pd.DataFrame(CELLS).astype({0: "Int64", 1: float}),
        *(kind(CELLS) for kind in SPARSE),
    ],
)
def test_every_form_of_the_same_game(game):
    before = repr(game)
    assert mwgames.solve(game).value == pytest.approx(1.75)
    assert mwgames.solve(game, loss=True).value == pytest.approx(1.75)
    assert repr(game) == before


def test_booleans_are_payoffs():
    assert mwgames.solve(np.eye(4, dtype=bool)).value == pytest.approx(0.25)


@pytest.mark.parametrize("method", ["auto", "hedge", "lp"])
def test_read_only_payoffs_are_enough(method):
    A = np.random.default_rng(0).normal(size=(150, 140))
    A.flags.writeable = False
    assert mwgames.solve(A, method).converged


def test_repeated_sparse_entries_add_up_and_stay_as_they_were():
    A = scipy.sparse.csr_array(([3.0, 1, 1, 1, 2], [0, 1, 0, 0, 1], [0, 3, 5]), shape=(2, 2))
    assert mwgames.solve(A).value == pytest.approx(1.75)
    assert A.indices.tolist() == [0, 1, 0, 0, 1]


def test_a_data_frame_keeps_its_labels_as_text():
    solution = mwgames.solve(pd.DataFrame(CELLS, index=["<b>", "\x1b[2J"], columns=[10, 20]))
    assert (solution.row_labels, solution.col_labels) == (["<b>", "\x1b[2J"], ["10", "20"])
    assert repr(solution).splitlines()[1] == r"  rows maximise: <b> 0.25, \x1b[2J 0.75"
    assert "&lt;b&gt; 0.25" in solution._repr_html_()


def test_fractions_are_as_typed():
    assert mwgames.Game([[10**30 + 1, 0.1]]).fractions() == [[10**30 + 1, Fraction(1, 10)]]
    assert mwgames.Game(np.float32([[0.1]])).fractions() == [[Fraction(1, 10)]]


@pytest.mark.parametrize(
    ("game", "message"),
    [
        ([], "empty"),
        ([[]], "empty"),
        (None, "0 dimensions"),
        ([1, 2], "1 dimension"),
        (np.zeros((2, 2, 2)), "3 dimensions"),
        ([[1, 2], [3]], "Row 2 has 1 payoff but row 1 has 2"),
        ([[1, 2], [3, [4, 5]]], "one number in each cell"),
        ([[1, 2], [3, np.nan]], "row 2, column 2 is nan"),
        ([[1, -np.inf]], "row 1, column 2 is -inf"),
        ([[1, 10**400]], "row 1, column 2 is inf"),
        ([[1, 2], ["two", 4]], "row 2, column 1 is 'two'"),
        ([[1, None]], "row 1, column 2 is None"),
        ([[1j]], "real numbers"),
        (np.ma.masked_equal(CELLS, 4), "masked"),
        (scipy.sparse.csr_array([[0, 0], [0, np.nan]]), "row 2, column 2 is nan"),
        (pd.DataFrame({"name": ["a"], "x": [1]}), "row 1, column 1 is 'a'"),
        ("matrix.csv", "mwgames.load"),
    ],
)
def test_bad_payoffs_name_the_place_and_the_cause(game, message):
    with pytest.raises(mwgames.InputError, match=message):
        mwgames.solve(game)


def test_labels_must_fit():
    with pytest.raises(ValueError, match="2 rows but 1 row label"):
        mwgames.Game(CELLS, ["only"])
