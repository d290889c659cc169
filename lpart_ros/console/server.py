"""Serves the page from a thread."""

from __future__ import annotations

import logging
import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from urllib.parse import quote

from lpart_ros.console.annotator import BagAnnotator
from lpart_ros.console.protocol import Robots
from lpart_ros.errors import LpartError, SettingError
from lpart_ros.files import expand
from lpart_ros.settings import ConsoleSettings
from lpart_ros.sources.bags import Bag


@contextmanager
def serving(settings: ConsoleSettings, robots: Robots | None) -> Iterator[str]:
    """Serve until the block ends, and give the address to open."""
    try:
        from werkzeug.serving import make_server

        from lpart_ros.console.app import create_app
        from lpart_ros.console.guard import is_loopback
    except ImportError as error:
        raise LpartError(f"{error}; the console needs `pip install '.[console]'`") from None
    host = settings.host
    token = settings.token or ("" if is_loopback(host) else secrets.token_urlsafe(16))
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(host, settings.port))
        port, annotator = listener.getsockname()[1], None
        if settings.bag:
            audio, image = settings.audio, settings.image
            bag = Bag(settings.bag, settings.topic, audio=audio, find_labels=False, image=image)
            labels = expand(settings.label_file or f"{bag.path.absolute()}.csv")
            annotator = stack.enter_context(closing(BagAnnotator(bag, labels)))
        app = create_app(robots, annotator, token)
        server = make_server(host, port, app, threaded=True, fd=listener.fileno())
        threading.Thread(target=server.serve_forever, daemon=True).start()
        stack.callback(server.shutdown)
        name = socket.gethostname() if host in ("", "0.0.0.0", "::") else host
        address = f"http://[{name}]:{port}/" if ":" in name else f"http://{name}:{port}/"
        yield f"{address}?token={quote(token)}" if token else address


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise SettingError(
            f"cannot listen on {host}:{port} ({error.strerror}); check host and port"
        ) from None
