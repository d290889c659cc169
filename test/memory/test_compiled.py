import os
import shutil
import subprocess
import sys

import pytest

from lpart_ros.memory import compiled

PROGRAM = """
import resource, sys
from lpart_ros.memory.compiled import compiled

if sys.argv[1] == "full":
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
print(compiled(lambda x: x + 1)(1))
"""


@pytest.mark.parametrize("disk", ["read-only", "full"])
def test_code_is_compiled_where_it_cannot_be_cached(tmp_path, disk):
    (program := tmp_path / "program.py").write_text(PROGRAM)
    if disk == "read-only":  # Root ignores permissions, so files stand where the folders would.
        (tmp_path / "__pycache__").touch()
    env = os.environ | {"XDG_CACHE_HOME": str(program), "HOME": str(program), "NUMBA_CACHE_DIR": ""}
    done = subprocess.run([sys.executable, program, disk], env=env, capture_output=True, text=True)
    assert done.stdout == "2\n", done.stderr


def test_cached_code_is_not_used_once_what_it_calls_has_changed(tmp_path):
    shutil.copy(compiled.__file__, tmp_path)
    module = "from compiled import compiled\n@compiled\ndef f():\n    return {}\n"
    caller = "import callee\n" + module.format("callee.f()") + "print(f())"
    (tmp_path / "caller.py").write_text(caller)
    for value in ("1", "22"):
        (tmp_path / "callee.py").write_text(module.format(value))
        assert subprocess.check_output([sys.executable, tmp_path / "caller.py"]).decode() == (
            f"{value}\n"
        )
