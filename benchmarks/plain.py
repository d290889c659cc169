"""The peer: what one would write in an afternoon, from the same backbone at 224 px and a kNN."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from sklearn.neighbors import KNeighborsClassifier

MODEL, SIDE = "facebook/dinov2-small", 224
MEAN, DEVIATION = 255 * np.float32([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])


def load_model() -> Any:
    """Return the backbone as transformers gives it."""
    from transformers import AutoModel

    return AutoModel.from_pretrained(MODEL, local_files_only=True).eval()


def export(path: Path) -> Path:
    """Write the backbone for ONNX Runtime, in float."""
    import torch

    example = torch.zeros(1, 3, SIDE, SIDE)
    torch.onnx.export(load_model(), (example,), path, input_names=["images"], verbose=False)
    return path


class Plain:
    """Runs the backbone in eager PyTorch or, given a file, in ONNX Runtime."""

    def __init__(self, onnx: str = "", device: str = "cpu") -> None:
        if onnx:
            import onnxruntime

            session = onnxruntime.InferenceSession(onnx)
            self._encode = lambda images: session.run(None, {"images": images})[1]
        else:
            import torch

            model = load_model().to(device)
            self._encode = torch.inference_mode()(
                lambda images: model(torch.from_numpy(images).to(device))[1].cpu().numpy()
            )
        self._vector, self._vectors, self._names = None, [], []
        self._neighbours = KNeighborsClassifier(1, metric="cosine")

    def predict(self, message: Any) -> str:
        """Name an Image in rgb8, or a CompressedImage."""
        data = np.frombuffer(message.data, np.uint8)
        if hasattr(message, "format"):
            pixels = cv2.cvtColor(cv2.imdecode(data, cv2.IMREAD_COLOR), cv2.COLOR_BGR2RGB)
        else:
            pixels = data.reshape(message.height, message.width, 3)
        small = (cv2.resize(pixels, (SIDE, SIDE)) - MEAN) / DEVIATION
        self._vector = self._encode(np.ascontiguousarray(small.transpose(2, 0, 1)[None]))
        return str(self._neighbours.predict(self._vector)[0]) if self._names else ""

    def teach(self, name: str) -> None:
        """Name the last frame."""
        self._vectors.append(self._vector[0])
        self._names.append(name)
        self._neighbours.fit(self._vectors, self._names)
