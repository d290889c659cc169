"""Who may use the console. Any page in the user's browser can send requests to a local port."""

from __future__ import annotations

import hmac
import ipaddress
from contextlib import suppress
from urllib.parse import urlsplit

from flask import Flask, abort, redirect, request
from werkzeug import Response

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; media-src data:; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    """Return whether a name or an address can only mean this machine."""
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def guard(app: Flask, token: str) -> None:
    """With no token, answer only to this machine's own names; with one, only to who knows it."""

    def knows(given: str | None) -> bool:
        return hmac.compare_digest((given or "").encode(), token.encode())

    @app.before_request
    def admit() -> Response | None:
        cookie = f"lpart_console_{request.environ['SERVER_PORT']}"  # Ports share their cookies.
        if not (token or is_loopback(urlsplit(f"//{request.host}").hostname or "")):
            abort(403, "open the console as localhost or 127.0.0.1")
        is_foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        is_foreign |= urlsplit(request.origin or request.host_url).netloc != request.host
        if is_foreign and request.path != "/":  # A link may lead to the page itself.
            abort(403, "another site may not use the console")
        if token and request.path == "/" and knows(request.args.get("token")):
            response = redirect("/")  # That takes the token out of the address bar.
            response.set_cookie(cookie, token, httponly=True, samesite="Lax")
            return response
        if token and not knows(request.cookies.get(cookie)):
            abort(401, "open the address with the token that the console has logged")
        return None

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response
