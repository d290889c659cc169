import itertools
import threading

import numpy as np
import pytest
import torch
from scipy.spatial.distance import jensenshannon
from scipy.stats import entropy

from lpart_ros.encoders import losses
from lpart_ros.encoders.arlet import Arlet
from lpart_ros.encoders.arlet.trainer import SPAN, ArletTrainer, TrainingBatch, _through_clusters
from lpart_ros.errors import SettingError
from lpart_ros.evaluation.splits import Splits
from lpart_ros.memory.glart import Clusters
from lpart_ros.settings import load_preset
from lpart_ros.sources.datasets import open_dataset
from lpart_ros.sources.datasets.streams import draw_stream
from support.inputs import flat

SETTINGS = load_preset("arlet", {"train.batch_size": 16})
RNG = np.random.default_rng(0)
SHARES = np.array([[1, 0, 0], [0.9, 0.1, 0], [0, 0, 1], [0.3, 0.3, 0.4], [0, 1, 0]])


@pytest.fixture(scope="module")
def digits():
    return Splits.read(open_dataset("digits"), SETTINGS)


def test_the_gradient_through_a_cluster_is_that_of_equation_1():
    old_mean, old_variance, n = torch.tensor([[0.2, -1.0]]), torch.tensor([[0.3, 0.5]]), 4
    r = torch.tensor([[1.0, 0.5]], requires_grad=True)
    mean = (1 - 1 / n) * old_mean + r / n
    variance = (1 - 1 / n) * old_variance + (mean - r) ** 2 / n
    stored = (mean.detach().numpy() / SPAN, variance.detach().numpy() / SPAN**2)
    ours = _through_clusters(
        r, r.detach().numpy() / SPAN, Clusters(*stored, np.array([n]), np.zeros((1, 0)))
    )
    for actual, expected in zip(ours, (mean, variance), strict=True):
        torch.testing.assert_close(actual, expected)
        gradients = [torch.autograd.grad(t.sum(), r, retain_graph=True) for t in (actual, expected)]
        torch.testing.assert_close(*gradients)


def test_the_inter_cluster_loss_is_equations_2_and_3():
    means, pull, push = RNG.normal(size=(5, 3)), [], []
    for i, j in itertools.permutations(range(5), 2):
        distance = np.linalg.norm(means[i] - means[j])
        if jensenshannon(SHARES[i], SHARES[j]) ** 2 <= 0.35:
            pull.append(distance)
        else:
            push.append(max(0, 2 - distance))
    loss = losses.inter_cluster(torch.tensor(means), torch.tensor(SHARES), 0.35, margin=2)
    assert loss.item() == pytest.approx(np.mean(pull) + losses.REPULSION * np.mean(push))


@pytest.mark.parametrize("limit", [0.1, 100])
def test_the_intra_cluster_loss_is_equations_4_and_5(limit):
    variances = RNG.uniform(size=(5, 3))
    pairs = zip(variances.sum(1), SHARES, strict=True)
    expected = np.mean([size if entropy(p) <= 0.5 else -min(size, limit) for size, p in pairs])
    loss = losses.intra_cluster(torch.tensor(variances), torch.tensor(SHARES), 0.5, limit)
    assert loss.item() == pytest.approx(expected)


WEIGHTS = ["arlet.elbo_weight", "arlet.inter_weight", "arlet.intra_weight", "train.label_weight"]


@pytest.mark.parametrize("kept", [*WEIGHTS, None])
def test_each_loss_alone_moves_the_encoder(digits, kept):
    settings = SETTINGS.updated({weight: 0 for weight in WEIGHTS if weight != kept})
    arlet, pictures = Arlet(digits.train.input, settings), digits.train.best[:100]
    arlet.learn_many(pictures, digits.train.labels[:100])
    vectors = arlet.encode(pictures)
    lesson = TrainingBatch(
        pictures, vectors, arlet.memory.winners(vectors), pictures, np.arange(100) % 10
    )
    before, after = ArletTrainer(arlet.network, arlet.input, settings, seed=0).step(lesson)
    assert (before != after).any() == (kept is not None)


def test_one_pass_learns_from_nothing(digits):
    stream = draw_stream(digits.train.labels, 0.1, seed=0)
    score = digits.pictures().trial(Arlet(digits.train.input, SETTINGS), stream)
    assert score.accuracy > 0.7
    assert score.encoder_labels == score.stream_labels == 135


def test_how_the_stream_is_cut_changes_nothing(digits):
    stream, bench = draw_stream(digits.train.labels[:200], 0.2, seed=0), digits.pictures()
    whole, parts = Arlet(digits.train.input, SETTINGS), Arlet(digits.train.input, SETTINGS)
    whole.learn_many(bench.train[stream.order], stream.labels)
    for part in stream.parts(7):
        parts.learn_many(bench.train[part.order], part.labels)
    np.testing.assert_allclose(whole.encode(bench.test), parts.encode(bench.test), atol=1e-3)
    assert len(whole) == len(parts)


def test_early_labels_stay_valid_while_the_encoder_moves(digits):
    pictures, truths = digits.train.best, np.array(digits.train.labels)
    early = np.flatnonzero(truths < "3")[:9]
    arlet = Arlet(digits.train.input, SETTINGS)
    arlet.learn_many(pictures[early], truths[early].tolist())
    before = arlet.encode(pictures[early])
    others = np.flatnonzero(truths >= "3")
    arlet.learn_many(
        pictures[others], [y if i % 20 == 0 else None for i, y in enumerate(truths[others])]
    )
    drift = np.sqrt(((arlet.encode(pictures[early]) - before) ** 2).mean())
    assert drift > SETTINGS.glart.initial_deviation
    assert [answer.label for answer in arlet.predict_many(pictures[early])] == truths[
        early
    ].tolist()
    assert arlet.memory.density.taught.sum() == arlet.labels


def test_predictions_go_on_during_a_step(digits, monkeypatch):
    started, release, step = threading.Event(), threading.Event(), ArletTrainer.step

    def held(trainer, lesson):
        started.set()
        assert release.wait(60)
        return step(trainer, lesson)

    monkeypatch.setattr(ArletTrainer, "step", held)
    arlet, pictures = Arlet(digits.train.input, SETTINGS), digits.train.best
    arlet.learn_many(pictures[:16], [None] * 16)
    assert started.wait(60)
    arlet.learn_many(pictures[16:31], ["mug"] + [None] * 14)
    assert arlet.predict_many(pictures[16:17])[0].label == "mug"
    release.set()
    arlet.learn_many(pictures[31:32], [None])


def test_it_needs_glart(digits):
    with pytest.raises(SettingError, match="set memory to glart"):
        Arlet(digits.train.input, SETTINGS.updated({"memory": "lpart"}))


@pytest.mark.gpu
def test_it_learns_on_cuda(cuda, digits):
    arlet = Arlet(digits.train.input, SETTINGS.updated({"device": "cuda"}))
    assert digits.pictures().trial(arlet, draw_stream(digits.train.labels, 0.1, 0)).accuracy > 0.7


@pytest.mark.gpu
def test_its_cuda_graph_follows_the_weights(cuda, digits):
    arlet, one = (
        Arlet(digits.train.input, SETTINGS.updated({"device": "cuda"})),
        digits.test.best[:1],
    )
    before = arlet.encode(one)
    arlet.learn_many(digits.train.best, draw_stream(digits.train.labels, 0.1, 0).labels_by_index())
    assert abs(arlet.encode(one) - before).max() > 0.05
    np.testing.assert_allclose(arlet.encode(one), arlet.network.means(one) / SPAN, atol=0.01)


def test_one_name_does_not_spread_to_everything(digits):
    pictures, truths = digits.train.best, np.array(digits.train.labels)
    arlet = Arlet(digits.train.input, SETTINGS)
    arlet.teach(pictures[truths == "0"][:8], "zero", "only label")
    arlet.learn_many(pictures, [None] * len(pictures))
    assert np.mean([answer.certain for answer in arlet.predict_many(pictures[truths != "0"])]) < 0.1


def test_a_parked_camera_leaves_the_encoder_alone(digits):
    arlet, view = Arlet(digits.train.input, SETTINGS), digits.train.best[0]
    before = arlet.encode(digits.test.best)
    noisy = (view + RNG.normal(0, 2, (500, *view.shape))).clip(0, 255).astype(np.uint8)
    arlet.learn_many(noisy, ["desk"] + [None] * 499)
    np.testing.assert_array_equal(arlet.encode(digits.test.best), before)


def test_two_names_on_one_node_are_drawn_apart_even_in_a_still_view(digits):
    arlet = Arlet(digits.train.input, SETTINGS)
    pair = np.stack([flat((100,) * 3)[..., :1], flat((140,) * 3)[..., :1]])
    arlet.learn_many(pair, ["dark", "light"])
    assert len(arlet) == 1
    arlet.learn_many(np.tile(pair, (250, 1, 1, 1)), [None] * 500)
    assert [answer.label for answer in arlet.predict_many(pair) if answer.certain] == [
        "dark",
        "light",
    ]
