"""Hands trials to joblib."""

from __future__ import annotations

import signal
import warnings
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from joblib import Parallel, delayed, effective_n_jobs

from lpart_ros.errors import LpartError
from lpart_ros.evaluation.parallel.backend import ClusterBackend
from lpart_ros.evaluation.parallel.clusters import connect
from lpart_ros.evaluation.parallel.worker_tasks import run_alone
from lpart_ros.progress import progress_bar

T = TypeVar("T")


@dataclass(frozen=True)
class Workers:
    """A number of local processes, where −1 is one a core, or else a cluster.

    A trial is a `partial` of a module's function, which seeds its own random numbers and writes no
    file. Its first argument is its data, which a cluster is sent once however many trials share it.
    """

    jobs: int = 1
    cluster: ClusterBackend | None = None

    @property
    def is_serial(self) -> bool:
        """Whether trials run in this process, where they can show their own progress."""
        return self.jobs == 1 and not self.cluster

    def map(self, trials: Sequence[partial[T]], progress: bool = False) -> list[T]:
        """Return the trials' results, in their order."""
        shown = progress and len(trials) > 1
        results = dict(progress_bar(self.run(trials), "trials", shown, len(trials)))
        return [results[index] for index in range(len(trials))]

    def run(self, trials: Sequence[partial[T]]) -> Iterator[tuple[int, T]]:
        """Yield each trial's index and result, as soon as it ends."""
        if not trials:
            return
        finished = self._start(trials)
        try:
            for result in finished:  # noqa: UP028, since `yield from` would close it with a warning.
                yield result
        except BrokenExecutor:
            raise LpartError("a trial's process died; if memory ran out, lower --jobs") from None
        finally:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # joblib warns of cancelled trials.
                finished.close()

    def _start(self, trials: Sequence[partial[T]]) -> Generator[tuple[int, T], None, None]:
        calls = (
            delayed(run_alone)(index, trial.func, *trial.args, **trial.keywords)
            for index, trial in enumerate(trials)
        )
        parallel = partial(Parallel, return_as="generator_unordered", batch_size=1)
        finished: Generator[tuple[int, T], None, None]
        if self.cluster:
            finished = parallel(backend=self.cluster, pre_dispatch="all")(calls)
            return finished
        # The processes start here, and inherit this: Ctrl-C is for this one, which then ends them.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            jobs = min(effective_n_jobs(self.jobs), len(trials))
            finished = parallel(jobs, mmap_mode="c")(calls)
        finally:
            signal.signal(signal.SIGINT, handler)
        return finished


@contextmanager
def open_workers(jobs: int, address: str = "") -> Iterator[Workers]:
    """Give the cluster at an address or, with none, local processes."""
    if not address:
        yield Workers(jobs)
        return
    with connect(address) as cluster:
        yield Workers(cluster=ClusterBackend(cluster))
