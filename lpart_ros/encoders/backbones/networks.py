"""A pretrained model as a module from pictures of bytes to vectors."""

from __future__ import annotations

import math
from typing import Any

import torch
import transformers
from safetensors import SafetensorError
from torch import Tensor, nn
from torch.nn import functional

from lpart_ros.encoders.backbones.hub import ModelFiles
from lpart_ros.encoders.inputs import Input
from lpart_ros.errors import InputError, one_line

WHISPER_RANGE = (-0.75, 1.25)  # 80 dB below the peak and the peak, for speech at a usual level.
LOUDNESS_EXPONENT = 0.25


class ImageNetwork(nn.Module):
    """Gives a vector for a picture of any size, and one for each of its patches."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, model: Any, files: ModelFiles) -> None:
        super().__init__()
        self.model = model
        for name, values in zip(("mean", "deviation"), files.normalisation, strict=True):
            self.register_buffer(name, 255 * torch.tensor(values)[:, None, None])
        # The one architecture that does not fit its positions to the picture unasked.
        self._options = (
            {"interpolate_pos_encoding": True} if model.config.model_type == "vit" else {}
        )
        if hasattr(model.config, "patch_size"):
            self.positions = Positions(model)
            model.embeddings.interpolate_pos_encoding = self.positions.forward

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """Return the class token and the patch tokens, or a feature map's mean and its cells."""
        images = (pictures.permute(0, 3, 1, 2) - self.mean) / self.deviation
        hidden = self.model(images.to(self.model.dtype), **self._options).last_hidden_state
        if hidden.ndim == 4:
            return hidden.float().mean((2, 3)), hidden.permute(0, 2, 3, 1).half()
        rows, columns = (side // self.model.config.patch_size for side in images.shape[2:])
        return hidden[:, 0].float(), hidden[:, -rows * columns :].unflatten(
            1, (rows, columns)
        ).half()


class Positions(nn.Module):
    """Resizes a model's position embeddings to a picture, as the model itself does, but quickly.

    Bicubic resizing is linear and separable, so it is one small matrix product for each axis.
    """

    first: Tensor
    table: Tensor
    identity: Tensor

    def __init__(self, model: Any) -> None:
        super().__init__()
        positions = model.embeddings.position_embeddings.detach().clone()
        side = math.isqrt(positions.shape[1] - 1)
        self.register_buffer("first", positions[:, :1].clone())  # The class token's.
        self.register_buffer("table", positions[0, 1:].T.reshape(-1, side).contiguous())
        self.register_buffer("identity", torch.eye(side)[None, None])
        self._side, self._patch = side, model.config.patch_size
        self._antialias = model.config.model_type == "dinov2_with_registers"

    def forward(self, tokens: Tensor, height: int, width: int) -> Tensor:
        """Return the position of the class token and of each patch."""
        across = (self.table @ self._weights(width)).unflatten(0, (-1, self._side))
        both = across.transpose(1, 2) @ self._weights(height)  # Feature, column and row.
        patches = both.permute(2, 1, 0).flatten(0, 1)
        return torch.cat([self.first, patches[None]], 1).to(tokens.dtype)

    def _weights(self, pixels: int) -> Tensor:
        size = self._side, pixels // self._patch
        return functional.interpolate(
            self.identity, size, mode="bicubic", antialias=self._antialias
        )[0, 0]


class SoundNetwork(nn.Module):
    """Whisper's encoder, with its positions cut to the window, so that nothing is padded."""

    def __init__(self, model: Any, frames: int) -> None:
        super().__init__()
        self.model = model.encoder
        positions = self.model.embed_positions.weight[: frames // 2]
        self.model.embed_positions = nn.Embedding.from_pretrained(positions)
        self.model.config.max_source_positions = frames // 2

    def forward(self, pictures: Tensor) -> tuple[Tensor]:
        """Average the layers, and then the moments, each weighted by its loudness.

        Early layers tell noises apart and late ones words. The weights keep a short sound from
        being drowned by the quiet around it.
        """
        low, high = WHISPER_RANGE
        levels = low + (high - low) / 255 * pictures[..., 0].float()
        layers = self.model(levels.to(self.model.dtype), output_hidden_states=True).hidden_states[
            1:
        ]
        hidden = functional.layer_norm(torch.stack(layers).float(), layers[0].shape[-1:]).mean(0)
        power = (10 ** (4 * (levels - high))).sum(1).unflatten(1, (-1, 2)).sum(2)
        weights = power**LOUDNESS_EXPONENT
        return ((hidden * weights[..., None]).sum(1) / weights.sum(1, keepdim=True),)


def load_network(files: ModelFiles, preprocessing: Input, fused: bool = False) -> nn.Module:
    """Load a model in single precision, on the CPU. If `fused`, attention is one operation."""
    transformers.logging.set_verbosity_error()  # It reports the heads that are not used.
    transformers.logging.disable_progress_bar()
    try:
        model, report = transformers.AutoModel.from_pretrained(
            files.folder,
            use_safetensors=True,
            attn_implementation=None if fused else "eager",
            output_loading_info=True,
        )
    except (SafetensorError, OSError, RuntimeError, ValueError) as error:
        cause = one_line(error)[:100]
        raise InputError(f"{files.folder} is damaged ({cause}); fetch the model again") from None
    if lacking := [name for name in report["missing_keys"] if not name.startswith("pooler.")]:
        raise InputError(f"{files.folder} lacks the weights {min(lacking)}; fetch the model again")
    if files.kind == "image":
        return ImageNetwork(model.float(), files).eval()
    return SoundNetwork(model.float(), preprocessing.shape[1]).eval()
