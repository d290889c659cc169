import logging

import numpy as np
import pytest
import safetensors.numpy
import torch

from lpart_ros.encoders import devices, load_encoder, open_encoder
from lpart_ros.encoders.inputs import ImageInput
from lpart_ros.encoders.losses import REPULSION, divergence, pull_and_push
from lpart_ros.encoders.networks import Autoencoder
from lpart_ros.encoders.training import train_vae
from lpart_ros.encoders.vae import LatentRange
from lpart_ros.errors import LpartError
from lpart_ros.settings import Settings, TrainSettings
from lpart_ros.sources.datasets import open_dataset
from lpart_ros.sources.datasets.pictures import prepare

CPU = "cpu"


def load(path):
    return open_encoder(str(path), Settings(device="cpu"))


@pytest.fixture(scope="module")
def digits():
    dataset = open_dataset("digits")
    return [prepare(split, ImageInput(8, 1), Settings()) for split in (dataset.train, dataset.test)]


def neighbour_accuracy(encoder, train, test):
    distances = torch.cdist(*(torch.tensor(encoder.encode(s.best)) for s in (test, train)))
    return np.mean(np.array(train.labels)[distances.argmin(1)] == test.labels)


@pytest.mark.parametrize(
    ("loss", "every", "length", "accuracy"),
    [("pair", 1, 10, 0.95), ("contrastive", 10, 16, 0.9), ("pair", None, 16, 0.7)],
)
def test_training_separates_the_classes(digits, loss, every, length, accuracy):
    train, test = digits
    labels = [y if every and i % every == 0 else None for i, y in enumerate(train.labels)]
    settings = TrainSettings(loss=loss, latent_size=16, class_size=10, min_steps=400)
    encoder = train_vae(train.examples(labels), settings, CPU)
    vectors = encoder.encode(test.best)
    assert vectors.shape == (len(test.labels), length)
    assert 0 <= vectors.min() < vectors.max() <= 1
    assert encoder.labels == sum(label is not None for label in labels)
    assert neighbour_accuracy(encoder, train, test) > accuracy


def test_the_seed_decides_the_identity(digits):
    examples, settings = (
        digits[0].examples(digits[0].labels),
        TrainSettings(min_steps=5, epochs=0.01),
    )
    first, again, other = (train_vae(examples, settings, CPU, seed).identity for seed in (1, 1, 2))
    assert first == again != other


def test_the_file_carries_everything(digits, digit_encoder, tmp_path):
    encoder = load(digit_encoder)
    encoder.save(tmp_path / "copy")
    copy = load(tmp_path / "copy")
    assert (copy.identity, copy.input, copy.labels) == (encoder.identity, ImageInput(8, 1), 1348)
    np.testing.assert_array_equal(copy.encode(digits[1].best), encoder.encode(digits[1].best))
    assert neighbour_accuracy(copy, *digits) > 0.95


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda good: good[: len(good) // 2], "not a whole encoder"),
        (lambda good: b"", "not a whole encoder"),
        (lambda good: safetensors.numpy.save({"a": np.zeros(1)}), "not a whole encoder"),
        (lambda good: good.replace(b'format\\": 1', b'format\\": 9'), "newer"),
    ],
)
def test_a_bad_file_is_refused(digit_encoder, tmp_path, content, cause):
    (tmp_path / "bad").write_bytes(content(digit_encoder.read_bytes()))
    with pytest.raises(LpartError, match=cause):
        load_encoder(Settings(encoder=str(tmp_path / "bad")), "image")


@pytest.mark.parametrize("shape", [(8, 8, 1), (28, 28, 1), (45, 45, 3), (48, 20, 1)])
def test_the_decoder_gives_back_the_pictures_size(shape):
    network = Autoencoder(shape, channels=4, latent_size=3)
    means = torch.tensor(network.means(np.zeros((2, *shape), np.uint8)))
    assert network.decoder(means).shape == (2, shape[2], *shape[:2])


def test_the_range_has_one_span_and_clips():
    latents = np.column_stack([np.linspace(-5, 5, 1001), np.linspace(2, 2.1, 1001)])
    vectors = LatentRange.around(latents).normalise(np.array([[0, 2.1], [99, 2]], np.float32))
    np.testing.assert_allclose(vectors, [[0.5, 0.505], [1, 0.495]], atol=1e-3)


def test_the_losses_are_the_equations():
    points, classes = torch.tensor([[0.0, 0], [3, 4], [0, 1]]), torch.tensor([0, 0, 1])
    push = (max(0, 2 - 1) + max(0, 2 - 18**0.5)) / 2
    loss = pull_and_push(points, classes[:, None] == classes, margin=2)
    assert loss.item() == pytest.approx(5 + REPULSION * push)
    normal = torch.distributions.Normal
    expected = torch.distributions.kl_divergence(normal(points, 2.0), normal(0, 1)).sum(1).mean()
    assert divergence(points, torch.full((3, 2), 4.0).log()).item() == pytest.approx(
        expected.item()
    )


def test_a_gpu_that_torch_cannot_use_is_reported(monkeypatch, tmp_path, caplog):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(devices, "GPU_FILES", [tmp_path / "nvidia0"])
    with caplog.at_level(logging.WARNING):
        assert devices.choose_device("auto") == CPU
        assert not caplog.text
        (tmp_path / "nvidia0").touch()
        assert devices.choose_device("auto") == CPU
    assert "has an NVIDIA GPU" in caplog.text
    with pytest.raises(LpartError, match="set it to auto or cpu"):
        devices.choose_device("cuda")


@pytest.mark.gpu
def test_cuda_trains_an_encoder_that_the_cpu_agrees_with(cuda, digits, tmp_path, caplog):
    train, test = digits
    device = devices.choose_device("auto")
    trained = train_vae(train.examples(train.labels), TrainSettings(min_steps=400), device)
    trained.save(tmp_path / "encoder")
    on_cpu = load(tmp_path / "encoder")
    assert trained.hardware.startswith("cuda")
    assert "no CUDA graph" not in caplog.text
    assert trained.identity == on_cpu.identity
    np.testing.assert_allclose(trained.encode(test.best), on_cpu.encode(test.best), atol=5e-3)
    singly = [trained.encode(picture[None])[0] for picture in test.best[:20]]
    np.testing.assert_allclose(singly, on_cpu.encode(test.best[:20]), atol=5e-3)
    assert neighbour_accuracy(trained, train, test) > 0.95
