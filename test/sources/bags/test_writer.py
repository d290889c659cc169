import resource

import pytest

from lpart_ros.errors import UnwritableError
from lpart_ros.messages.types import frame_message
from lpart_ros.sources.bags.writer import write_bag
from support.inputs import START, flat


@pytest.mark.parametrize("room", [0, 100_000, 3_000_000])
def test_a_full_disk_is_one_clear_error_and_leaves_nothing(tmp_path, room):
    messages = [frame_message(flat("red", 100), START + n, "eye") for n in range(200)]
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(UnwritableError, match="is the disk full"):
            write_bag(tmp_path / "bag", "image", messages)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list(tmp_path.iterdir())
