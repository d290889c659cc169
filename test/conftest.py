import json
import os
import shutil
from contextlib import closing

import pytest
from hypothesis import settings

from lpart_ros.cli import main
from lpart_ros.encoders import fit_encoder
from lpart_ros.settings import load_preset
from lpart_ros.sources.datasets import open_dataset
from lpart_ros.sources.datasets.pictures import input_for, prepare
from support.inputs import write_classes

# All traffic stays on this machine, in a domain that no robot is likely to use.
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ["ROS_DOMAIN_ID"] = str(50 + os.getpid() % 50)
if os.environ.get("ROS_DISTRO") == "humble":
    os.environ["ROS_LOCALHOST_ONLY"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if report.skipped and os.environ.get("CI") and not item.get_closest_marker("gpu"):
        report.outcome = "failed"
        report.longrepr = f"only GPU tests may skip in CI: {report.longrepr}"


@pytest.fixture
def cuda():
    import torch

    if not torch.cuda.is_available():
        pytest.skip("needs a GPU that torch can use")
    return "cuda"


@pytest.fixture(scope="session")
def colours(tmp_path_factory):
    return write_classes(tmp_path_factory.mktemp("colours"), "image")


@pytest.fixture(scope="session")
def tones(tmp_path_factory):
    return write_classes(tmp_path_factory.mktemp("tones"), "sound")


def _trained(source, path, **changes):
    chosen = load_preset("lpart", {f"train.{name}": value for name, value in changes.items()})
    split = open_dataset(str(source)).train
    pictures = prepare(split, input_for(split, chosen.train), chosen)
    fit_encoder(pictures.examples(split.labels), chosen, seed=0).save(path)
    return path


@pytest.fixture(scope="session")
def digit_encoder(tmp_path_factory):
    return _trained(
        "digits", tmp_path_factory.mktemp("encoder") / "digits.safetensors", min_steps=500
    )


@pytest.fixture(scope="session")
def colour_encoder(colours, tmp_path_factory):
    return _trained(
        colours, tmp_path_factory.mktemp("encoder") / "colours.safetensors", min_steps=150
    )


@pytest.fixture(scope="session")
def tone_encoder(tones, tmp_path_factory):
    path = tmp_path_factory.mktemp("encoder") / "tones.safetensors"
    return _trained(tones, path, min_steps=200, channels=8, batch_size=32)


@pytest.fixture
def lpart(capsys):
    """Run the command in this process, and return its output: parsed, if it is JSON."""

    def run(*arguments, status=0):
        capsys.readouterr()
        actual = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        assert actual == status, err
        if status:
            assert not out
            assert len(err.splitlines()) == 1, err
            return err
        return [json.loads(line) for line in out.splitlines()] if "--json" in arguments else out

    return run


@pytest.fixture
def browser():
    from support.browser import Browser

    if not shutil.which("chromium") or not shutil.which("chromedriver"):
        pytest.skip("needs the system packages chromium and chromium-driver")
    with closing(Browser()) as browser:
        yield browser
        assert browser.faults() == []
