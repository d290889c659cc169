"""The page's routes. Stamps travel as text, since JavaScript's numbers would round them."""

from __future__ import annotations

from typing import Any

from flask import Flask, abort, request
from werkzeug import Response
from werkzeug.exceptions import HTTPException

from lpart_ros.console.annotator import BagAnnotator
from lpart_ros.console.guard import guard
from lpart_ros.console.protocol import CORRECTIONS, Json, Robot, Robots
from lpart_ros.errors import InputError, LpartError, one_line
from lpart_ros.memory.checks import check_label
from lpart_ros.sensors.images import Region
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.sources.label_files import Span
from lpart_ros.sources.label_files.spans import BOX_COLUMNS, MAX_PIXELS
from lpart_ros.stream.outcomes import Label

MAX_REQUEST = 5_000_000
MAX_STAMP = 2**31 * SECOND - 1


def create_app(robots: Robots | None, annotator: BagAnnotator | None, token: str) -> Flask:
    """Return the application for some learners, a bag, or both."""
    app = Flask(__name__, static_folder="page", static_url_path="/page")
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST
    guard(app, token)

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/sources")
    def sources() -> Json:
        return {"learners": robots.names() if robots else [], "bag": annotator and annotator.name}

    @app.errorhandler(LpartError)
    @app.errorhandler(OSError)
    @app.errorhandler(HTTPException)
    def refusal(error: Exception) -> tuple[Json, int]:
        if isinstance(error, HTTPException):
            return {"error": error.description}, error.code or 400
        return {"error": one_line(error)}, 400

    if robots:
        _add_learners(app, robots)
    if annotator:
        _add_bag(app, annotator)
    return app


def _add_learners(app: Flask, robots: Robots) -> None:
    def robot() -> Robot:
        return robots.get(request.args["learner"])

    @app.get("/api/view")
    def view() -> Json:
        return robot().watch(request.args.get("after", -1, int))

    @app.get("/api/knowledge")
    def knowledge() -> Json:
        return robot().knowledge()

    @app.get("/api/picture")
    def picture() -> Response:
        response = Response(robot().picture(request.args["id"]), mimetype="image/png")
        response.cache_control.private, response.cache_control.max_age = True, 600
        return response

    @app.post("/api/teach")
    def teach() -> Json:
        given = _object(request.get_json())
        box = _object(given.get("region") or {})
        sides = [_whole(box, side, 10**6) for side in ("x", "y", "width", "height")]
        label = Label(
            check_label(given.get("label")),
            _whole(given, "stamp", MAX_STAMP),
            _whole(given, "duration", MAX_STAMP),
            Region(*sides) if box else None,
            check_label(given["question"]) if "question" in given else "",
        )
        return {"id": robot().teach(label)}

    @app.post("/api/correct/<action>")
    def correct(action: str) -> Json:
        if action not in CORRECTIONS:
            abort(404)
        given = _object(request.get_json())
        fields = {name: check_label(given.get(name)) for name in CORRECTIONS[action][1]}
        return {"message": robot().correct(action, fields)}


def _add_bag(app: Flask, annotator: BagAnnotator) -> None:
    @app.get("/api/bag")
    def bag() -> Json:
        return annotator.describe()

    @app.get("/api/bag/frame")
    def frame() -> Response:
        jpeg = annotator.frame(_whole(request.args, "time", MAX_STAMP))
        return Response(jpeg, mimetype="image/jpeg", status=200 if jpeg else 204)

    @app.post("/api/bag/<any(add, remove):action>")
    def change(action: str) -> Json:
        given = _object(request.get_json())
        start, end = sorted(_whole(given, name, MAX_STAMP) for name in ("start", "end"))
        region = None
        if box := given.get("region"):
            region = Region(*(_whole(_object(box), side, MAX_PIXELS) for side in BOX_COLUMNS))
        getattr(annotator, action)(Span(start, end, check_label(given.get("label")), region))
        return annotator.describe()


def _object(given: Any) -> Json:
    if not isinstance(given, dict):
        raise InputError("the request must be a JSON object")
    return given


def _whole(given: Any, name: str, limit: int) -> int:
    text = str(given.get(name) or 0)
    if not (text.isascii() and text.isdigit() and len(text) < 20 and int(text) <= limit):
        raise InputError(f"{name} must be a whole number from 0 to {limit}")
    return int(text)
