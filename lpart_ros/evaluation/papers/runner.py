"""Runs a plan of trials, and keeps each one's result so that a run can be resumed."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from lpart_ros.evaluation.metrics import average
from lpart_ros.evaluation.papers.study import Study
from lpart_ros.evaluation.parallel import Workers
from lpart_ros.evaluation.splits import PreparedSplits, Splits
from lpart_ros.files import write_atomically
from lpart_ros.progress import progress_bar

Result = dict[str, Any]
ARRAYS = "arrays"
"""The entry of a result that is kept apart from it: for each file's name, its arrays."""


@dataclass(frozen=True)
class Trial:
    """The call `function(data, study, *arguments)`, whose result is plain data."""

    function: Callable[..., Result]
    study: Study
    arguments: tuple[str | float, ...]
    share: float | None = None
    """The data are the vectors of the encoder that saw this share of labels. None: pictures."""

    @property
    def path(self) -> Path:
        """Where the result is kept."""
        name = "_".join(map(str, (self.function.__name__, *self.arguments)))
        return self.study.folder / f"{name}.json"


def run_plan(plan: Any, workers: Workers, what: str) -> Result:
    """Run the trials that have no result yet, and return all results in the shape of the plan.

    In a plan, a list of trials is averaged, the results of a tuple's parts are joined, and a
    dictionary keeps its keys.
    """
    missing = [trial for trial in dict.fromkeys(_trials(plan)) if not trial.path.exists()]
    data = cache(_data)
    calls = [partial(t.function, data(t.study, t.share), t.study, *t.arguments) for t in missing]
    for index, result in progress_bar(workers.run(calls), what, bool(calls), len(calls), delay=0):
        for name, arrays in result.pop(ARRAYS, {}).items():
            missing[index].study.save_arrays(name, **arrays)
        write_atomically(missing[index].path, json.dumps(result).encode())
    return _results(plan)


def _data(study: Study, share: float | None) -> Splits | PreparedSplits:
    return study.pictures() if share is None else study.vectors(share)


def _trials(plan: Any) -> Iterator[Trial]:
    for part in plan.values() if isinstance(plan, dict) else plan:
        yield from [part] if isinstance(part, Trial) else _trials(part)


def _results(plan: Any) -> Result:
    if isinstance(plan, dict):
        return {name: _results(part) for name, part in plan.items()}
    if isinstance(plan, tuple):
        return {name: value for part in plan for name, value in _results(part).items()}
    return average([json.loads(trial.path.read_bytes()) for trial in plan])
