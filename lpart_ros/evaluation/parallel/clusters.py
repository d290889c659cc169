"""Connects to a Dask or a Ray cluster."""

from __future__ import annotations

import logging
import socket
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any
from urllib.parse import urlsplit

from lpart_ros.errors import LpartError, SettingError, one_line

TIMEOUT = 5  # Seconds for an address to answer.

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Cluster:
    """What is asked of an engine."""

    share: Callable[[bytes], Any]
    """Keep bytes, and return what stands for them among a call's arguments."""
    submit: Callable[..., Any]
    """Call a function with arguments, and return a future."""


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    """Give the cluster at an address. On leaving, the trials that still wait there are dropped."""
    try:
        parts = urlsplit(address)
        extra, engine = ENGINES[parts.scheme]
        if not (parts.hostname and parts.port):
            raise ValueError
    except (KeyError, ValueError):
        raise SettingError(
            f"--cluster is {address!r}; give tcp://HOST:PORT for Dask, or ray://HOST:PORT for Ray"
        ) from None

    def check_address() -> None:  # The engines themselves would retry for ever.
        socket.create_connection((parts.hostname, parts.port or 0), TIMEOUT).close()

    with ExitStack() as stack:
        try:
            cluster = engine(address, check_address, stack)
        except ImportError:
            raise LpartError(f"{address} needs {extra}; run `pip install '.[{extra}]'`") from None
        except Exception as error:  # Each engine has its own errors.
            raise LpartError(
                f"no {extra} cluster can be joined at {address} ({one_line(error)}); "
                "start it, or check the address"
            ) from None
        yield cluster


def _dask(address: str, check_address: Callable[[], None], stack: ExitStack) -> Cluster:
    import dask.config
    from distributed import Client

    check_address()
    for name in ("distributed", "distributed.client"):  # They log tracebacks, even for a Ctrl-C.
        logging.getLogger(name).setLevel(logging.CRITICAL)
    # Data goes as a task, which the scheduler keeps: what is scattered dies with its worker.
    stack.enter_context(dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}))
    client = stack.enter_context(Client(address, timeout=TIMEOUT, set_as_default=False))
    threads = client.nthreads().values()
    if not threads:
        log.warning("%s has no worker yet; waiting for one", address)
    elif max(threads) > 1:
        log.warning("a worker runs one trial at a time; start more of them, with --nthreads 1")
    return Cluster(partial(client.submit, bytes, pure=False), partial(client.submit, pure=False))


def _ray(address: str, check_address: Callable[[], None], stack: ExitStack) -> Cluster:
    import ray.util.client.worker  # It needs ray[client].

    check_address()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # It warns of a timeout, and raises it too.
        stack.enter_context(ray.init(address, logging_level=logging.ERROR, log_to_driver=False))
    remote = cache(ray.remote)
    return Cluster(ray.put, lambda function, *args: remote(function).remote(*args).future())


ENGINES = {"tcp": ("dask", _dask), "tls": ("dask", _dask), "ray": ("ray", _ray)}
"""For each scheme, the extra that it needs and what connects to it."""
