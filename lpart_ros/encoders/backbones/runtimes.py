"""Runs a backbone: on the CPU with ONNX Runtime, or on a GPU with torch."""

from __future__ import annotations

import logging
import os
import tempfile
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np

from lpart_ros.arrays import Pixels
from lpart_ros.encoders.backbones.hub import ModelFiles
from lpart_ros.encoders.inputs import Input
from lpart_ros.encoders.protocol import Outputs
from lpart_ros.files import expand, write_atomically
from lpart_ros.settings import BackboneSettings

Runtime = Callable[[Pixels], Outputs]

log = logging.getLogger(__name__)

# Unless it reads this as it loads, ONNX Runtime reports its use to its maker.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def gpu_runtime(
    files: ModelFiles, preprocessing: Input, device: str, settings: BackboneSettings
) -> Runtime:
    """Return the network in half precision. It takes the pictures' bytes as they are."""
    from lpart_ros.encoders.backbones.networks import load_network
    from lpart_ros.encoders.cuda import inference

    network = load_network(files, preprocessing, fused=True).to(device)
    if settings.precision == "auto":
        network.get_submodule("model").half()
    return inference(network, device)


def onnx_runtime(
    files: ModelFiles, preprocessing: Input, key: str, settings: BackboneSettings
) -> Runtime:
    """Return the network, in 8 bits for images. It is exported once, into the user's cache."""
    # Whisper is quick as it is, and 8 bits would blur it.
    bits = 8 if files.kind == "image" and settings.precision == "auto" else 32
    folder = expand(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "lpart_ros"
    path = folder / f"{key}-{bits}.onnx"
    model: str | bytes = str(path)
    try:
        shared = _session(model, settings.threads)
    except Exception:  # Missing, damaged or too new. The runtime's errors have no common base.
        log.warning("preparing the model for this CPU; this is needed only once")
        model = _export(files, preprocessing, bits)
        shared = _session(model, settings.threads)
        try:
            write_atomically(path, model)
            model = str(path)
        except OSError as error:
            log.warning("the next start will prepare it again: %s", error)
    alone, workers = cache(lambda: _session(model, 1)), ThreadPoolExecutor(settings.threads)

    def run(pictures: Pixels) -> Outputs:
        if len(pictures) == 1:
            return list(shared.run(None, {"pictures": pictures}))
        # A picture for each thread: as one batch, the rows would share an 8-bit range.
        session = alone()
        outputs = workers.map(lambda p: session.run(None, {"pictures": p[None]}), pictures)
        return [np.concatenate(output) for output in zip(*outputs, strict=True)]

    return run


def _session(model: str | bytes, threads: int) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.force_spinning_stop", "1")  # Idle between frames.
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def _export(files: ModelFiles, preprocessing: Input, bits: int) -> bytes:
    import onnx
    import torch
    from onnxruntime.quantization import quantize_dynamic

    from lpart_ros.encoders.backbones.networks import load_network

    network = load_network(files, preprocessing)
    example = torch.zeros((1, *preprocessing.shape), dtype=torch.uint8)
    sides = dict.fromkeys((1, 2), torch.export.Dim.DYNAMIC) if files.patch else None
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        path = f"{folder}/model.onnx"
        warnings.simplefilter("ignore")
        logging.disable(logging.WARNING)  # The exporter's advice is for a model's author.
        try:
            torch.onnx.export(
                network,
                (example,),
                path,
                input_names=["pictures"],
                dynamic_shapes=[sides],
                verbose=False,
            )
            if bits == 8:
                # With the full range, sums overflow on processors that lack VNNI.
                quantize_dynamic(path, path, ["MatMul"], per_channel=True, reduce_range=True)
        finally:
            logging.disable(logging.NOTSET)
        return bytes(onnx.load(path).SerializeToString())
