"""Runs trials in parallel, and keeps each one's result so that a run can be resumed."""

from __future__ import annotations

import json
import signal
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed

from lpart_ros.evaluation.metrics import average
from lpart_ros.evaluation.papers.study import Study
from lpart_ros.files import write_atomically
from lpart_ros.progress import progress_bar

Result = dict[str, Any]


@dataclass(frozen=True)
class Trial:
    """The call `function(study, *arguments)`, whose result is plain data."""

    function: Callable[..., Result]
    study: Study
    arguments: tuple[str | float, ...]

    @property
    def path(self) -> Path:
        """Where the result is kept."""
        name = "_".join(map(str, (self.function.__name__, *self.arguments)))
        return self.study.folder / f"{name}.json"


def run_plan(plan: Any, jobs: int, what: str) -> Result:
    """Run the trials that have no result yet, and return all results in the shape of the plan.

    In a plan, a list of trials is averaged, the results of a tuple's parts are joined, and a
    dictionary keeps its keys.
    """
    missing = [trial for trial in dict.fromkeys(_trials(plan)) if not trial.path.exists()]
    parallel = Parallel(jobs, return_as="generator_unordered", batch_size=1)
    # The workers start here, and inherit this: Ctrl-C is for this process, which then ends them.
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        finished = parallel(delayed(_run)(trial) for trial in missing)
    finally:
        signal.signal(signal.SIGINT, handler)
    for path, result in progress_bar(finished, what, bool(missing), len(missing), delay=0):
        write_atomically(path, json.dumps(result).encode())
    return _results(plan)


def _trials(plan: Any) -> Iterator[Trial]:
    for part in plan.values() if isinstance(plan, dict) else plan:
        yield from [part] if isinstance(part, Trial) else _trials(part)


def _results(plan: Any) -> Result:
    if isinstance(plan, dict):
        return {name: _results(part) for name, part in plan.items()}
    if isinstance(plan, tuple):
        return {name: value for part in plan for name, value in _results(part).items()}
    return average([json.loads(trial.path.read_bytes()) for trial in plan])


def _run(trial: Trial) -> tuple[Path, Result]:
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # Sums, and so results, must not depend on the number of jobs.
    try:
        return trial.path, trial.function(trial.study, *trial.arguments)
    finally:
        torch.set_num_threads(threads)
