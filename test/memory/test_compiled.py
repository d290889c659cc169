import os
import subprocess
import sys

import pytest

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
