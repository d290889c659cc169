"""Small work on a GPU, where launching the kernels one by one takes longer than running them."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor

from lpart_ros.arrays import Pixels
from lpart_ros.errors import one_line

Function = Callable[..., Sequence[Tensor]]

WARM_UP_CALLS = 3  # Plain calls, in which libraries and optimisers set themselves up.

log = logging.getLogger(__name__)


class CudaGraph:
    """A function on arrays that keep their shapes, as one CUDA graph from upload to download.

    The function must not wait for the GPU, nor copy anything else to it.
    """

    def __init__(self, function: Function, device: str) -> None:
        self._function, self._device = function, device
        self._stream = torch.cuda.Stream(device)
        self._inputs: list[Tensor] = []
        self._outputs: list[Tensor] = []
        self._graph: torch.cuda.CUDAGraph | None = None
        self.calls = 0

    def __call__(self, *arrays: NDArray[Any]) -> list[NDArray[Any]]:
        """Run the function once. Only one thread at a time may."""
        self._inputs = self._inputs or [torch.tensor(array).pin_memory() for array in arrays]
        for pinned, array in zip(self._inputs, arrays, strict=True):
            pinned.numpy()[...] = array
        if self.calls == WARM_UP_CALLS:
            self._record()
        self._stream.wait_stream(torch.cuda.current_stream(self._device))  # For new weights.
        with torch.cuda.stream(self._stream):
            (self._graph.replay if self._graph else self._run)()
        self.calls += 1
        self._stream.synchronize()
        return [pinned.numpy().copy() for pinned in self._outputs]

    def _record(self) -> None:
        try:
            with torch.cuda.stream(self._stream):
                graph = torch.cuda.CUDAGraph()
                with torch.cuda.graph(
                    graph, stream=self._stream, capture_error_mode="thread_local"
                ):
                    self._run()
            self._graph = graph
        except RuntimeError as error:
            log.warning("this runs more slowly, with no CUDA graph: %s", one_line(error)[:200])
            self._stream = torch.cuda.Stream(self._device)

    def _run(self) -> None:
        results = self._function(*(t.to(self._device, non_blocking=True) for t in self._inputs))
        self._outputs = self._outputs or [result.cpu().pin_memory() for result in results]
        for pinned, result in zip(self._outputs, results, strict=True):
            pinned.copy_(result, non_blocking=True)


def inference(function: Function, device: str) -> Callable[[Pixels], list[NDArray[Any]]]:
    """Return a function of a batch of pictures. For one picture, each size is recorded once."""
    function = torch.no_grad()(function)
    recorded, lock = cache(lambda _shape: CudaGraph(function, device)), threading.Lock()

    def run(pictures: Pixels) -> list[NDArray[Any]]:
        if len(pictures) != 1:
            batch = torch.tensor(pictures).pin_memory().to(device, non_blocking=True)
            return [output.cpu().numpy() for output in function(batch)]
        with lock:
            single = recorded(pictures.shape)
            while single.calls < WARM_UP_CALLS:
                single(pictures)
            return single(pictures)

    return run
