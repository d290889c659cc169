"""The back end through which joblib reaches a cluster.

The one that it has for Dask waits for ever when a task is lost, and runs a single worker's trials
on the client. Ray's gives no result until all are there, so an interruption would lose them all.
"""

from __future__ import annotations

import pickle
from collections.abc import Callable
from threading import Thread
from typing import Any

from joblib import wrap_non_picklable_objects
from joblib.parallel import ParallelBackendBase

from lpart_ros.errors import LpartError, one_line
from lpart_ros.evaluation.parallel.clusters import Cluster
from lpart_ros.evaluation.parallel.worker_tasks import VERSION


class ClusterBackend(ParallelBackendBase):  # type: ignore[misc]
    """Sends trials as bytes, so that only workers need lpart_ros, and can say if they lack it."""

    supports_retrieve_callback = True

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(nesting_level=0)
        self._cluster, self._serve_locally = cluster, _serve_locally()
        self._shared: dict[int, Any] = {}

    def effective_n_jobs(self, n_jobs: int | None) -> int:
        """Return more than one, or joblib would run the trials itself."""
        return 2

    def submit(self, batch: Any, callback: Callable[[Any], None]) -> Any:
        """Send a batch of one call to `run_alone`, and its data unless that was sent before."""
        ((_, (index, trial, data, *args), keywords),) = batch.items
        if id(data) not in self._shared:
            whole = wrap_non_picklable_objects(data, keep_wrapper=False)  # Such as rosbags' types.
            self._shared[id(data)] = self._cluster.share(pickle.dumps(whole))
        call = pickle.dumps((index, trial, args, keywords))
        future = self._cluster.submit(self._serve_locally, VERSION, call, self._shared[id(data)])
        # The callback waits until no batch is being sent, which needs the thread that Ray calls in.
        future.add_done_callback(lambda _: Thread(target=callback, args=[future]).start())
        return future

    apply_async = submit  # Its name before joblib 1.5.

    def retrieve_result_callback(self, future: Any) -> list[Any]:
        """Return the batch's results."""
        try:
            answer = future.result()
        except Exception as error:  # Each engine has its own, for a lost worker or scheduler.
            raise LpartError(
                f"the cluster lost a trial ({type(error).__name__}: {one_line(error)[:160]}); "
                "see its logs, and run this again"
            ) from None
        if isinstance(answer, str):
            raise LpartError(answer)
        return [pickle.loads(answer)]

    def terminate(self) -> None:
        """Let the cluster drop the data."""
        self._shared.clear()


def _serve_locally() -> Callable[[str, bytes, bytes], bytes | str]:
    """Return `serve` in a local function, which travels as code and not as a name in lpart_ros."""

    def serve_locally(version: str, call: bytes, data: bytes) -> bytes | str:
        try:
            from lpart_ros.evaluation.parallel.worker_tasks import serve

            return serve(version, call, data)
        except ImportError as error:
            return f"a worker cannot run lpart_ros ({error}); install this version on each"

    return serve_locally
