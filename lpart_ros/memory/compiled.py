"""The decorator of the inner loops."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F) -> F:
    """Compile with numba, once per installation."""
    return cast("F", numba.njit(cache=True, nogil=True, error_model="numpy")(function))
