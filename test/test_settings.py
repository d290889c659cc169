import subprocess
import sys
from pathlib import Path

import pytest

from lpart_ros.errors import SettingError
from lpart_ros.settings import Settings, load_preset, preset_names


@pytest.mark.parametrize("name", preset_names())
def test_a_preset_loads_and_explicit_settings_beat_it(name):
    assert load_preset(name, {"train.latent_size": 7}).train.latent_size == 7


def test_the_presets_are_the_papers():
    lpart, glart = load_preset("lpart"), load_preset("glart")
    assert (lpart.memory, lpart.train.loss) == ("lpart", "pair")
    assert (glart.memory, glart.train.loss) == ("glart", "contrastive")


@pytest.mark.parametrize(
    ("name", "given", "value"),
    [("max_rate", 5, 5.0), ("max_rate", "1e1", 10.0), ("learn", "False", False)],
)
def test_values_are_taken_as_people_type_them(name, given, value):
    taken = getattr(Settings().updated({name: given}), name)
    assert (taken, type(taken)) == (value, type(value))


@pytest.mark.parametrize(
    ("name", "given", "remedy"),
    [
        ("max_rate", -1, "a number from 0 to 10000"),
        ("max_rate", float("nan"), "a number"),
        ("max_rate", True, "a number"),
        ("train.batch_size", 2.5, "a whole number"),
        ("learn", "maybe", "true or false"),
        ("memory", "tape", "one of graph, lpart, glart"),
        ("encoder", True, "text"),
        ("lpart.vigilence", 0.5, "did you mean lpart.vigilance"),
    ],
)
def test_a_bad_value_is_refused_with_the_remedy(name, given, remedy):
    with pytest.raises(SettingError, match=remedy):
        Settings().updated({name: given})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_of_ones_own_is_a_preset(tmp_path, encoding):
    text = (
        "camera_learner:\r\n  ros__parameters:\r\n    lpart.choice: 1\r\n    sound: {hop: 0.5}\r\n"
    )
    (tmp_path / "mine.yaml").write_bytes(text.encode(encoding))
    settings = load_preset(str(tmp_path / "mine.yaml"))
    assert (settings.lpart.choice, settings.sound.hop) == (1.0, 0.5)


@pytest.mark.parametrize(
    ("text", "cause"), [("a: [", "not valid YAML"), ("a: 1", "ros__parameters")]
)
def test_a_bad_preset_file_is_refused(tmp_path, text, cause):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(SettingError, match=cause):
        load_preset(str(tmp_path / "mine.yaml"))


def test_help_and_the_memories_load_neither_torch_nor_ros():
    code = (
        "import sys, contextlib, lpart_ros.memory, lpart_ros.learner, lpart_ros.cli as cli\n"
        "with contextlib.suppress(SystemExit): cli.main(['eval', '--help'])\n"
        "assert not {'torch', 'rclpy'} & set(sys.modules)"
    )
    assert "--preset" in subprocess.check_output([sys.executable, "-c", code], text=True)


def test_the_reference_page_is_up_to_date():
    root = Path(__file__).parents[1]
    page = subprocess.check_output([sys.executable, root / "scripts" / "settings_page.py"])
    assert page == (root / "docs" / "settings.md").read_bytes()
