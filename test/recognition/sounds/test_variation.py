import numpy as np
import pytest

from lpart_ros.recognition.sounds import variation
from lpart_ros.recognition.sounds.kernel import Kernel
from lpart_ros.recognition.sounds.part import decoy_features
from support.sounds import whisper


def test_a_difference_between_takes_counts_less_than_one_between_classes(monkeypatch, tmp_path):
    rng, (within, between) = np.random.default_rng(0), 10 * np.eye(2, 100)
    classes = [
        rng.normal() * between + rng.normal(size=(30, 1)) * within + rng.normal(size=(30, 100))
        for _ in range(10)
    ]
    monkeypatch.setattr(variation, "FILE", tmp_path / "variation.npy")
    variation.save_variation(variation.measure_variation(classes))
    kernel, sound = Kernel(rng.normal(size=(50, 100))), rng.normal(size=100)
    points = kernel.place(np.array([sound, sound + within, sound + between]))
    itself, take, other = kernel.between(points, points)[0]
    assert itself - take < (itself - other) / 5


def test_the_shipped_variation_suits_the_default_encoder():
    assert np.load(variation.FILE).shape == (variation.AXES, decoy_features(whisper()).shape[1])


def test_a_whisper_of_another_size_is_whitened_by_its_decoys():
    decoys = np.random.default_rng(0).normal(size=(50, 20))
    ratios = variation.covariance_of_takes(decoys) / np.cov(decoys.T)
    assert ratios == pytest.approx(ratios[0, 0])
