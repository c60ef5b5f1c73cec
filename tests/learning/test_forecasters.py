import math
import pickle
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mwgames import InputError
from mwgames.learning import AdaHedge, Exp3, FixedShare, Hedge, Mixture

SELF_SCALING = [Mixture, AdaHedge, Hedge, partial(Hedge, horizon=50), FixedShare, Exp3]
ALL = [*SELF_SCALING, partial(Hedge, eta=0.7), partial(FixedShare, eta=2, alpha=0.1)]
LOSSES = ["square", "absolute", "log"]


def chances(seed=0, rounds=80, asleep=0.0):
    """Four experts' probabilities of an event, and whether it happened."""
    random = np.random.default_rng(seed)
    truth = random.random(rounds)
    forecasts = (truth[:, None] + random.normal(size=(rounds, 4)) * [0.1, 0.2, 0.4, 1]).clip(
        0.02, 0.98
    )
    forecasts[random.random(forecasts.shape) < asleep] = np.nan
    return forecasts, 1.0 * (random.random(rounds) < truth)


@pytest.mark.parametrize("asleep", [0, 0.01, 0.5])
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("kind", ALL)
def test_online_agrees_with_the_table_and_keeps_the_bound(kind, loss, asleep):
    forecasts, outcomes = chances(asleep=asleep)
    run, learner, said = kind(4, loss=loss).run(forecasts, outcomes), kind(4, loss=loss), []
    for row, outcome in zip(forecasts, outcomes, strict=True):
        said.append(learner.predict(row))
        learner.update(row, outcome)
    assert_allclose(said, run.predictions, rtol=1e-8)
    assert_allclose(learner.weights, run.weights, atol=1e-8)
    assert learner.bound == pytest.approx(run.bound)
    assert run.bound is None if kind is Exp3 else run.regret <= run.bound
    assert run.regret_by_round()[-1] == pytest.approx(run.regret)


@pytest.mark.parametrize("kind", ALL)
def test_observing_losses_agrees_with_their_table(kind):
    losses, learner, played = chances()[0], kind(4), []
    for row in losses:
        played.append(learner.weights)
        learner.observe(row)
    assert_allclose(played, kind(4).run_losses(losses).played, atol=1e-12)


@pytest.mark.parametrize("kind", ALL)
def test_no_prediction_sees_its_own_outcome_or_a_later_round(kind):
    forecasts, outcomes = chances()
    honest = kind(4).run(forecasts, outcomes).predictions
    for t in (0, 1, 2, 20, 79):
        other_forecasts, other_outcomes = forecasts.copy(), outcomes.copy()
        other_forecasts[t + 1 :] *= 1e6
        other_outcomes[t:] = -1e9
        changed = kind(4).run(other_forecasts, other_outcomes).predictions
        assert_array_equal(changed[: t + 1], honest[: t + 1])
        cut = kind(4).run(forecasts[: t + 1], [*outcomes[:t], np.nan]).predictions
        assert_allclose(cut, honest[: t + 1], rtol=1e-12)


@pytest.mark.parametrize(("unit", "offset"), [(1e-30, 0), (1e30, 0), (0.1, 0.7), (-3, 5e4)])
@pytest.mark.parametrize("loss", ["square", "absolute"])
@pytest.mark.parametrize("kind", SELF_SCALING)
def test_units_and_offsets_change_nothing(kind, loss, unit, offset):
    forecasts, outcomes = chances(rounds=40)
    forecasts[0], outcomes[0] = [1, 3, 1, 3], 2  # a tie and a hit, which rounding must not upset
    plain = kind(4, loss=loss).run(forecasts, outcomes)
    moved = kind(4, loss=loss).run(forecasts * unit + offset, outcomes * unit + offset)
    assert_allclose(moved.played, plain.played, atol=1e-7)


def test_the_default_nears_the_best_mixture_far_below_the_best_expert():
    random = np.random.default_rng(0)
    outcomes = random.normal(5e4, 1e3, size=500)
    forecasts = outcomes[:, None] + random.normal([300, -200, 900], 100, size=(500, 3))
    run = Mixture(3).run(forecasts, outcomes)
    assert run.loss < min(0.2 * run.expert_losses.min(), 0.1 * run.average_loss)
    assert run.loss - np.sum((forecasts @ [0.4, 0.6, 0] - outcomes) ** 2) <= run.bound


def test_losses_are_what_their_names_say():
    for loss, total in zip(LOSSES, [0.25**2 + 0.5**2, 0.75, -math.log(0.75 * 0.5)], strict=True):
        run = Mixture(1, loss=loss).run([[0.75], [0.5]], [1, 0])
        assert (run.loss, run.average_loss, run.regret) == pytest.approx((total, total, 0))


def test_a_sleeper_is_left_out_and_a_blank_outcome_teaches_nothing():
    run = Hedge(3, eta=1).run([[1, None, 3], [None] * 3, [0, 6, 0], [0, 6, 0]], [1, 5, None, None])
    weights = np.exp([0, -2, -4]) / np.exp([0, -2, -4]).sum()
    assert_allclose(run.predictions, [2, np.nan, 6 * weights[1], 6 * weights[1]])
    assert (run.rounds, run.loss, run.regret, run.best_expert) == (1, 1, 1, 0)


def test_a_million_rounds_leave_an_underflowed_expert_able_to_return():
    learner = Hedge(2, eta=0.5)
    learner.run_losses(np.tile([0.0, 1.0], (500_000, 1)))
    assert learner.weights.tolist() == [1, 0]
    assert learner.predict([None, 7]) == 7
    run = learner.run_losses(np.tile([1.0, 0.0], (500_000, 1)))
    assert run.weights.tolist() == [0.5, 0.5]
    assert run.bound is None  # the theorem speaks of all rounds, not of the second half


@pytest.mark.parametrize("kind", ALL)
def test_extreme_losses_leave_weights_a_distribution(kind):
    losses = np.random.default_rng(0).random((60, 3)) * np.repeat([1e-140, 1e140, 1], 20)[:, None]
    run = kind(3).run_losses(losses)
    assert_allclose(run.played.sum(axis=1), 1)


@pytest.mark.parametrize("kind", ALL)
@pytest.mark.parametrize("experts", [1, 3])
def test_experts_who_agree_bring_no_regret(kind, experts):
    forecasts, outcomes = chances()
    assert kind(experts).run(np.repeat(forecasts[:, :1], experts, axis=1), outcomes).regret == 0


@pytest.mark.parametrize("kind", ALL)
def test_memory_does_not_grow_with_the_rounds(kind):
    learner = kind(4)
    learner.run(*chances(rounds=5))
    before = len(pickle.dumps(learner))
    learner.run(*chances(rounds=300))
    assert len(pickle.dumps(learner)) < before + 20


@pytest.mark.parametrize("kind", ALL)
def test_bad_input_leaves_the_state_unchanged(kind):
    learner = kind(2, loss="log")
    learner.update([0.2, 0.9], 1)
    before = pickle.dumps(learner)
    for method, *args, message in [
        ("observe", [0, math.nan], "expert 2 has nan"),
        ("observe", [math.inf, 0], "expert 1 has inf"),
        ("observe", [0, 1, 2], "shape 2"),
        ("run_losses", [[0, 1], [1, math.inf]], "round 2, expert 2"),
        ("update", [0.5, math.inf], 1, "finite"),
        ("update", [0.5, "x"], 1, "real numbers"),
        ("update", [0.5, 0.5], math.nan, "outcome"),
        ("update", [0.5, 0.5], 2, "0 or 1"),
        ("update", [0.5, 1.5], 1, "probabilities"),
        ("run", [[0.5, 0.6], [0, 0.5]], [1, 1], "certain and wrong, but round 2, expert 1"),
        ("run", [[0.5, 0.6]], [1, 1], "shape 1"),
        ("run", [[0.5, 0.6]], [math.inf], "finite"),
    ]:
        with pytest.raises(InputError, match=message):
            getattr(learner, method)(*args)
    assert pickle.dumps(learner) == before


@pytest.mark.parametrize(
    "make",
    [
        lambda: Hedge(0),
        lambda: Hedge(2, eta=-1),
        lambda: Hedge(2, eta=1, horizon=5),
        lambda: Hedge(2, loss="cubic"),
        lambda: FixedShare(2, alpha=1),
        lambda: Exp3(2, seed=-1),
    ],
)
def test_bad_options(make):
    with pytest.raises(InputError):
        make()


def test_hedge_keeps_the_weights_of_rivers_ewa():
    from benchmarks.learning import river_ewa

    forecasts, outcomes = chances()
    peer = river_ewa(4, eta=0.7)
    run = Hedge(4, eta=0.7).run(forecasts, outcomes)
    for t, (row, outcome) in enumerate(zip(forecasts.tolist(), outcomes.tolist(), strict=True)):
        if t:  # river's first weights are all 1, not 1/n
            assert run.predictions[t] == pytest.approx(peer.predict_one(row))
        peer.learn_one(row, outcome)
    assert_allclose(run.weights, peer.weights)
