import os
import re
import shutil
import signal
import socket
import sys
from contextlib import contextmanager
from functools import partial

import pytest

from lpart_ros.errors import LpartError
from lpart_ros.evaluation.parallel import Workers, backend, open_workers
from lpart_ros.evaluation.splits import Splits
from lpart_ros.settings import load_preset
from lpart_ros.sources.datasets import open_dataset
from support.processes import Process, wait_until

QUICK = ["--set", "train.min_steps=20", "--set", "train.epochs=0.3", "--set", "train.channels=8"]


@contextmanager
def dask_cluster(workers):
    """Its workers differ from the client: in their threads, and in those of their libraries."""
    dask = pytest.importorskip("dask")
    distributed = pytest.importorskip("distributed")
    threads = dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "3")
    settings = {
        "distributed.nanny.pre-spawn-environ": {},  # It would stay in this process.
        "distributed.scheduler.allowed-failures": 0,
    }
    with (
        dask.config.set(settings),
        distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=2,
            processes=True,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=60,
            env=threads | {"MKL_DYNAMIC": "false"},  # Else the cores would cap them.
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def dask():
    with dask_cluster(2) as client:
        yield client


@pytest.fixture
def cluster(dask):
    return ["--cluster", dask.scheduler.address]


@pytest.fixture
def bag(lpart, colours, tmp_path):
    lpart("bag", colours, "--labels", 1, "--out", tmp_path / "bag")
    return tmp_path / "bag"


def tasks_done(dask):
    return dask.run(lambda dask_worker: dask_worker.state.executed_count)


@pytest.mark.parametrize("preset", ["lpart", "glart", "arlet"])
def test_eval_on_a_data_set_matches_the_serial_run(lpart, dask, cluster, preset):
    command = ["eval", "digits", "--preset", preset, "--labels", 0.1, "--trials", 4, "--json"]
    before = tasks_done(dask)
    (result,) = lpart(*command, *QUICK, *cluster)
    assert sum(tasks_done(dask).values()) - sum(before.values()) >= 4
    assert [result] == lpart(*command, *QUICK)
    assert result["accuracy_std"] > 0


@pytest.mark.parametrize("preset", ["glart", "arlet"])
def test_weights_do_not_depend_on_a_workers_threads(dask, preset):
    settings = load_preset(preset, {"train.min_steps": 3, "train.epochs": 0.1})
    splits = Splits.read(open_dataset("digits"), settings)
    trials = [partial(Splits.fit, splits, splits.train.labels, settings, s) for s in range(6)]
    with open_workers(1, dask.scheduler.address) as workers:
        there = [encoder.identity for encoder in workers.map(trials)]
    assert there == [encoder.identity for encoder in Workers().map(trials)]


def test_a_folder_with_the_default_preset_gives_the_same_report(lpart, cluster, colours, tmp_path):
    command = ["eval", colours, "--labels", 0.1, "--trials", 3, "--json", "--report"]
    assert lpart(*command, tmp_path / "a.html", *cluster) == lpart(*command, tmp_path / "b.html")
    pages = [(tmp_path / name).read_text() for name in ("a.html", "b.html")]
    there, here = (re.sub(r"[0-9a-f]{10}\b", "random id", page) for page in pages)
    assert there == here


@pytest.mark.parametrize("preset", ["default", "lpart", "arlet"])
def test_eval_on_a_bag_matches_the_serial_run(lpart, cluster, bag, monkeypatch, preset):
    monkeypatch.chdir(bag.parent)
    rows = (f"{tenth / 10},{'abc'[tenth % 3]}" for tenth in range(30))
    bag.with_name("labels.csv").write_text("\n".join(["time,label", *rows]))
    options = ["--label-file", "labels.csv", "--labels", 0.2, "--trials", 2, "--json", *QUICK]
    command = ["eval", "bag", "--preset", preset, *options]
    assert lpart(*command, *cluster) == lpart(*command)


def test_an_interrupted_reproduction_goes_on_to_the_serial_results(lpart, cluster, tmp_path):
    command = ["reproduce", "lpart", "--quick", "--trials", 1, "--encoder-labels", "all", "--out"]
    there, here = tmp_path / "there", tmp_path / "here"
    process = Process("lpart", *command, there, *cluster, "--trials", 30)
    wait_until(lambda: list(there.glob("trials/*/table_*.json")), "a trial")
    assert process.stop(signal.SIGINT) == 128 + signal.SIGINT
    assert "Traceback" not in process.output
    kept = {path: path.stat().st_mtime_ns for path in there.glob("trials/*/*_*")}

    lpart(*command, there, *cluster)
    assert kept == {path: path.stat().st_mtime_ns for path in kept}
    lpart(*command, here, "--jobs", 1)
    for name in ("results.json", "trials/digits/vectors_1.0.npz", "lpart-figure-1.png"):
        assert (there / name).read_bytes() == (here / name).read_bytes()


def test_a_worker_that_lacks_the_bag_says_so(lpart, cluster, bag, monkeypatch):
    run = Workers.run

    def without_the_bag(workers, trials):
        if workers.cluster:
            shutil.rmtree(bag)
        return run(workers, trials)

    monkeypatch.setattr(Workers, "run", without_the_bag)
    options = ["--preset", "arlet", "--labels", 0.1, *cluster]
    assert f"lacks the bag {bag}" in lpart("eval", bag, *options, status=1)


def test_a_worker_with_another_version_is_refused(lpart, cluster, colours, monkeypatch):
    monkeypatch.setattr(backend, "VERSION", "older")
    assert "another version" in lpart("eval", colours, "--preset", "arlet", *cluster, status=1)


def test_a_worker_that_lacks_the_package_or_dies_ends_the_run():
    with dask_cluster(1) as client, open_workers(1, client.scheduler.address) as workers:
        client.run(lambda: sys.modules.update(lpart_ros=None))
        with pytest.raises(LpartError, match="install this version on each"):
            workers.map([partial(abs, -1)])
        client.run(lambda: sys.modules.pop("lpart_ros"))
        with pytest.raises(LpartError, match="lost a trial"):
            workers.map([partial(os._exit, 1)])


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ("--cluster 127.0.0.1:{port}", "tcp://HOST:PORT"),
        ("--cluster tcp://127.0.0.1:many", "tcp://HOST:PORT"),
        ("--cluster tcp://127.0.0.1:{port}", "start it, or check the address"),
        ("--cluster ray://127.0.0.1:{port}", "pip install '.[ray]'"),
        ("--cluster tcp://127.0.0.1:{port} --jobs 2", "not allowed with"),
        ("--truth spans.csv --jobs 2", "leave out --jobs"),
    ],
)
@pytest.mark.usefixtures("dask")
def test_a_cluster_that_cannot_be_used_is_one_line(lpart, monkeypatch, options, remedy):
    monkeypatch.setitem(sys.modules, "ray", None)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        options = options.format(port=deaf.getsockname()[1]).split()
        assert remedy in lpart("eval", "digits", *options, status=1)


def test_a_bag_refuses_an_order(lpart, bag):
    out = bag.with_name("other")
    assert "leave out --order" in lpart("bag", bag, "--order", "by-class", "--out", out, status=1)
