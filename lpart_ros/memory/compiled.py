"""The decorators of the inner loops."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

F = TypeVar("F", bound=Callable[..., Any])
SOURCES = hashlib.sha256(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
).hexdigest()


class _OptionalCache(FunctionCache):  # type: ignore[misc]
    """Compiled code is only kept to save time, so a full disk is no error."""

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        """Compiled code includes what it calls, but numba checks only the caller's own file."""
        return super()._index_key(sig, codegen), SOURCES

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)


def _compile(function: F, fastmath: set[str]) -> F:
    dispatcher = numba.njit(nogil=True, error_model="numpy", fastmath=fastmath)(function)
    with suppress(RuntimeError):  # No folder can be written, so each process compiles anew.
        dispatcher._cache = _OptionalCache(function)
    return cast("F", dispatcher)


def compiled(function: F) -> F:
    """Compile with numba, once per installation."""
    return _compile(function, set())


def ordered(function: F) -> F:
    """Compile for numbers that are never NaN, whose minima are then one instruction."""
    return _compile(function, {"nnan", "nsz"})


def vectorised(function: F) -> F:
    """Compile, and let sums be taken in any order, so that they can use wide registers."""
    return _compile(function, {"reassoc", "contract"})
