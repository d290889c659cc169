"""Times the GPU's path beside eager PyTorch on the same GPU, one sample at a time."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from itertools import islice

import direct
import numpy as np
import plain
import torch
import transformers
from footage import frames

from lpart_ros.encoders import load_encoder
from lpart_ros.encoders.backbones.hub import ModelFiles
from lpart_ros.encoders.backbones.networks import load_network
from lpart_ros.encoders.devices import describe_device
from lpart_ros.encoders.inputs import Examples, ImageInput
from lpart_ros.encoders.training import train_vae
from lpart_ros.settings import TrainSettings, load_preset

CALLS, STEPS = 500, 1000


def milliseconds(work: Callable[[], object]) -> float:
    """Return the median time of a call, which must wait for the GPU."""
    times = []
    for _ in range(CALLS):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1000 * float(np.median(times))


def report(job: str, ours: float, eager: float) -> None:
    """Print a line."""
    print(f"| {job} | {ours:.2f} | {eager:.2f} | {eager / ours:.1f}× |", flush=True)


def backbone(kind: str) -> None:
    """Time a default backbone from a picture to its vectors on the host."""
    encoder = load_encoder(load_preset("default"), kind)
    files = ModelFiles.find(encoder.name)
    network = load_network(files, encoder.input, fused=True)
    if kind == "image":
        network.model = transformers.AutoModel.from_pretrained(files.folder)
    network.to("cuda")
    picture = np.random.default_rng(0).integers(256, size=(1, *encoder.input.shape), dtype=np.uint8)

    @torch.inference_mode()
    def eager() -> object:
        return [output.cpu() for output in network(torch.tensor(picture, device="cuda"))]

    report(encoder.name, milliseconds(lambda: encoder.runtime(picture)), milliseconds(eager))


def vae() -> None:
    """Time the VAE's training and its encoding."""
    preprocessing = ImageInput(64, 3)
    pixels, names = zip(*islice(frames((320, 240)), 512), strict=True)
    pictures = np.array([preprocessing.prepare(frame) for frame in pixels])
    examples = Examples(preprocessing, pictures, names, len(names))
    seconds = {}
    for device, steps in (("cuda", 10), ("cuda", STEPS), ("cpu", STEPS // 10)):
        start = time.perf_counter()
        trained = train_vae(examples, TrainSettings(min_steps=steps, epochs=1), device)
        seconds[device] = (time.perf_counter() - start) / steps
        if device == "cuda":
            encoder = trained
    one = pictures[:1]
    report(
        "The VAE",
        milliseconds(lambda: encoder.encode(one)),
        milliseconds(lambda: encoder.network.means(one)),
    )
    print(
        f"\nA step of its training: {1000 * seconds['cuda']:.1f} ms; on the CPU, "
        f"{1000 * seconds['cpu']:.1f}."
    )


def main() -> None:
    """Print the table."""
    print(f"{describe_device('cuda')}, torch {torch.__version__}; median milliseconds.\n")
    print("| Job | Ours | Eager PyTorch | Ratio |\n| --- | --- | --- | --- |")
    for size, form in (((640, 480), "raw"), ((640, 480), "JPEG"), ((1920, 1080), "raw")):
        ours = 1000 * np.array(direct.ours(load_preset("default"), size, form, CALLS))
        eager = 1000 * np.array(direct.theirs(plain.Plain(device="cuda"), size, form, CALLS))
        tail, whole = np.percentile(ours[:, 0], 99), ours[:, 1].mean()
        job = f"{size[0]}×{size[1]} {form} to its answer (p99 {tail:.1f}; learnt: mean {whole:.1f})"
        report(job, np.median(ours[:, 0]), np.median(eager[:, 0]))
    backbone("image")
    backbone("sound")
    vae()


if __name__ == "__main__":
    if not torch.cuda.is_available():
        print("There is no GPU that torch can use, so its benchmark is left out.", file=sys.stderr)
        sys.exit()
    main()
