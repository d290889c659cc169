"""Pretrained models as encoders. The default ones are downloaded once."""

import json
import os
import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest
import torch
import transformers
from sklearn.datasets import load_sample_image

from lpart_ros.arrays import unit
from lpart_ros.encoders import load_encoder, open_encoder
from lpart_ros.encoders.backbones.hub import ModelFiles
from lpart_ros.encoders.backbones.networks import load_network
from lpart_ros.encoders.inputs import WhisperInput
from lpart_ros.errors import LpartError
from lpart_ros.sensors.sound import Sound
from lpart_ros.settings import load_preset
from support.inputs import PITCHES, flat, tone

ON_CPU = load_preset("default", {"device": "cpu"})
SMALL = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "image_size": 32}
CONFIGS = {
    "dinov2_with_registers": SMALL | {"patch_size": 14},
    "vit": SMALL | {"patch_size": 16, "intermediate_size": 16},
    "resnet": {"embedding_size": 8, "hidden_sizes": [8, 8, 8, 16], "depths": [1] * 4},
}


def save_model(folder, architecture="vit", seed=0):
    torch.manual_seed(seed)
    config = transformers.AutoConfig.for_model(architecture, **CONFIGS[architecture])
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "lpart_ros"


def pictures(encoder):
    if encoder.input.kind == "image":
        signals = [load_sample_image(name) for name in ("china.jpg", "flower.jpg")]
    else:
        signals = [Sound(np.pad(tone(name, 8000), 2400), 8000) for name in PITCHES]
    return np.array([encoder.input.prepare(signal) for signal in signals])


def exact(encoder, batch):
    """Return the outputs of the model as transformers itself runs it, in float on the CPU."""
    files = ModelFiles.find(encoder.name)
    network = load_network(files, encoder.input)
    if files.kind == "image":
        network.model = transformers.AutoModel.from_pretrained(files.folder)
    with torch.no_grad():
        return [output.float().numpy() for output in network(torch.tensor(batch))]


def assert_same_as_torch_on_the_cpu(encoder, least):
    batch = pictures(encoder)
    for part in (batch, batch[:1], batch[1:2]):
        for ours, theirs in zip(encoder.runtime(part), exact(encoder, part), strict=True):
            assert (unit(ours.astype(np.float32)) * unit(theirs)).sum(-1).mean() > least


@pytest.mark.parametrize(("kind", "least"), [("image", 0.97), ("sound", 0.9999)])
def test_the_default_backbones_give_what_torch_gives(kind, least):
    encoder = load_encoder(ON_CPU, kind)
    assert_same_as_torch_on_the_cpu(encoder, least)
    batch = pictures(encoder)
    assert (encoder.encode(batch)[1] == encoder.encode(batch[1:2])[0]).all()


@pytest.mark.parametrize("size", [(140, 140), (448, 336)])
def test_a_backbone_takes_any_size_in_whole_patches(size):
    encoder = load_encoder(ON_CPU.updated({"trunk.precision": "float"}), "image")
    (ours,) = encoder.embed([load_sample_image("china.jpg")], size)
    vectors, patches = exact(encoder, ours.picture[None])
    np.testing.assert_allclose(ours.vector, vectors[0], atol=0.01)
    np.testing.assert_allclose(ours.patches, patches[0], atol=0.05)
    with pytest.raises(ValueError, match="whole patches of 14"):
        encoder.embed([ours.picture], (150, 140))


@pytest.mark.gpu
@pytest.mark.parametrize("kind", ["image", "sound"])
def test_a_gpu_gives_the_same_encoder(cuda, kind, caplog):
    encoder = load_encoder(load_preset("default"), kind)
    assert encoder.hardware.startswith("cuda")
    assert encoder.identity == load_encoder(ON_CPU, kind).identity
    assert_same_as_torch_on_the_cpu(encoder, 0.999)
    for size in [(140, 140), (448, 336)] * 2 * bool(encoder.patch):
        (ours,) = encoder.embed([load_sample_image("china.jpg")], size)
        assert unit(ours.vector) @ unit(exact(encoder, ours.picture[None])[0][0]) > 0.999
    assert "no CUDA graph" not in caplog.text


def test_the_spectrogram_is_whispers_own():
    samples = np.random.default_rng(0).normal(0, 0.01, 16_000).astype(np.float32)
    samples += tone("middle", 16_000, 1.0)
    theirs = transformers.WhisperFeatureExtractor()(
        samples, sampling_rate=16_000, max_length=16_000
    )
    levels = theirs.input_features[0] - theirs.input_features[0].max()
    ours = WhisperInput.lasting(1.0, 80).prepare(Sound(samples, 16_000))[..., 0] / 255 * 2 - 2
    assert ours.shape == levels.shape
    assert ours.mean(1) == pytest.approx(levels.mean(1), abs=0.03)


@pytest.mark.parametrize("size", [(480, 640), (1080, 1920), (640, 200), (32, 32)])
def test_nothing_is_cropped(size):
    frame = np.zeros((*size, 3), np.uint8)
    cv2.rectangle(frame, (0, 0), (size[1] - 1, size[0] - 1), (255, 255, 255), 4)
    picture = load_encoder(ON_CPU, "image").input.prepare(frame)
    assert min(edge.min() for edge in (*picture[[0, -1]], *picture.swapaxes(0, 1)[[0, -1]])) > 50


@pytest.mark.parametrize("architecture", CONFIGS)
def test_a_folder_of_another_architecture_works(tmp_path, cache, architecture):
    encoder = open_encoder(save_model(tmp_path / "model", architecture), ON_CPU)
    (vector,), (grid,) = encoder.runtime(pictures(encoder)[:1])
    assert vector.shape == grid.shape[2:] == (16,)
    assert grid.shape[0] < grid.shape[1]
    assert_same_as_torch_on_the_cpu(encoder, 0.99)
    (other,) = encoder.embed([flat("red")], (3 * encoder.patch, 5 * encoder.patch))
    assert other.patches.shape == (5, 3, 16)


def test_identity_follows_weights_and_size_and_a_damaged_cache_is_made_again(tmp_path, cache):
    first = open_encoder(save_model(tmp_path / "first"), ON_CPU)
    (exported,) = cache.iterdir()
    exported.write_bytes(exported.read_bytes()[:1000])
    copy = open_encoder(str(shutil.copytree(tmp_path / "first", tmp_path / "copy")), ON_CPU)
    assert copy.identity == first.identity
    assert (copy.encode(pictures(copy)) == first.encode(pictures(first))).all()
    other = open_encoder(save_model(tmp_path / "other", seed=1), ON_CPU)
    narrow = open_encoder(first.name, ON_CPU.updated({"trunk.width": 96}))
    assert len({first.identity, other.identity, narrow.identity}) == 3


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("config.json", "{", "config.json is damaged"),
        ("config.json", json.dumps({"model_type": "bert"}), "is a bert model; use one of dinov2"),
        ("config.json", json.dumps({"model_type": "resnet"}), "lacks the weights"),
        ("model.safetensors", "cut off", "is damaged"),
        ("model.safetensors", None, "has no model.safetensors"),
    ],
)
def test_a_bad_folder_is_refused_with_the_cause(tmp_path, cache, name, content, cause):
    folder = save_model(tmp_path / "model")
    (tmp_path / "model" / name).unlink()
    if content:
        (tmp_path / "model" / name).write_text(content)
    with pytest.raises(LpartError, match=cause):
        open_encoder(folder, ON_CPU)


def test_a_missing_file_is_not_looked_for_on_the_hub():
    with pytest.raises(LpartError, match="is not a file, a folder or a hub name"):
        open_encoder("models/things.safetensors", ON_CPU)


def test_after_a_download_no_network_is_needed(lpart, tmp_path):
    ready = lpart("download", "--device", "cpu")
    assert [line.split(":")[0] for line in ready.splitlines()] == [
        "facebook/dinov2-small",
        "openai/whisper-tiny",
    ]
    program = (
        "import socket, sys; from lpart_ros.cli import main\n"
        "socket.socket.connect = socket.getaddrinfo = lambda *_, **__: sys.exit('no network')\n"
        "sys.exit(main(['download', '--device', 'cpu']))"
    )
    again = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (again.stdout, again.stderr) == (ready, "")

    bare = os.environ | {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    command = [sys.executable, "-m", "lpart_ros", "eval", "digits"]
    lacking = subprocess.run(command, env=bare, capture_output=True, text=True)
    assert lacking.returncode == 1
    assert "run `lpart download` where there is a network" in lacking.stderr.splitlines()[-1]


def test_the_runtime_keeps_no_telemetry(tmp_path):
    environment = os.environ | {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / ".cache")}
    del environment["ORT_DISABLE_TELEMETRY"]
    environment.pop("CI", None)
    command = [sys.executable, "-m", "lpart_ros", "download", save_model(tmp_path / "model")]
    subprocess.run([*command, "--device", "cpu"], env=environment, check=True)
    assert not (tmp_path / ".cache" / "Microsoft").exists()


def test_a_vae_over_a_backbone_is_trained_from_an_unlabelled_bag(lpart, tones, tmp_path):
    bag, encoder = tmp_path / "bag", tmp_path / "encoder.safetensors"
    lpart("bag", tones, "--labels", 0, "--out", bag)
    assert "and 0 labels" in lpart("train", bag, "--trunk", "--out", encoder)
    for preset in ("lpart", "glart"):
        options = "--preset", preset, "--encoder", encoder, "--labels", 0.5, "--json"
        (result,) = lpart("eval", tones, *options)
        assert result["accuracy"] > 0.7
        assert result["encoder_labels"] == 0
    assert "leave out --labels" in lpart(
        "train", bag, "--trunk", "--labels", 1, "--out", tmp_path / "other", status=1
    )


def test_a_released_vae_over_a_backbone_still_gives_its_vectors(request):
    path = request.path.parents[1] / "state/released/format-2/encoder.safetensors"
    encoder = open_encoder(str(path), ON_CPU)
    vectors = encoder.encode(np.array([encoder.input.prepare(flat(c)) for c in ("red", "blue")]))
    assert encoder.identity == "14b9210045a407a8"
    np.testing.assert_allclose(vectors, [[0.96, 0.61, 0.64, 0.29], [1, 0.45, 0.58, 0.41]], atol=0.1)


def test_a_vae_refuses_a_backbone_that_has_changed(lpart, colours, tmp_path, cache):
    folder, encoder = save_model(tmp_path / "model"), tmp_path / "encoder.safetensors"
    said = lpart(
        "train", colours, "--trunk", folder, "--set", "train.min_steps=9", "--out", encoder
    )
    assert open_encoder(str(encoder), ON_CPU.updated({"trunk.width": 96})).identity in said
    save_model(tmp_path / "model", seed=1)
    with pytest.raises(LpartError, match="has changed since this encoder was trained"):
        open_encoder(str(encoder), ON_CPU)


@pytest.mark.parametrize("source", ["colours", "tones"])
def test_with_no_preset_named_nothing_needs_training(lpart, request, source):
    (result,) = lpart("eval", request.getfixturevalue(source), "--labels", 0.3, "--json")
    assert (result["preset"], result["encoder_labels"]) == ("default", 0)
    assert result["accuracy"] > 0.9


def test_a_warm_start_on_a_cpu_does_without_torch(lpart, colours, tmp_path):
    lpart("download", "--device", "cpu")
    lpart("bag", colours, "--labels", 0.3, "--out", tmp_path / "bag")
    program = (
        "import sys; from contextlib import suppress; from lpart_ros.cli import main\n"
        "with suppress(SystemExit): main(['--help'])\n"
        "assert not {'numpy', 'torch'} & sys.modules.keys()\n"
        "assert not main(sys.argv[1:]) and 'torch' not in sys.modules"
    )
    options = ["run", tmp_path / "bag", "--device", "cpu", "--state", tmp_path / "state"]
    subprocess.run([sys.executable, "-c", program, *options], check=True, capture_output=True)


def test_float_is_the_same_encoder_with_no_rounding():
    encoder = load_encoder(ON_CPU.updated({"trunk.precision": "float"}), "image")
    assert encoder.identity == load_encoder(ON_CPU, "image").identity
    assert_same_as_torch_on_the_cpu(encoder, 0.99999)
