"""The Flask application: routes, access rules, and one place that turns errors into responses."""

from importlib.resources import files

from flask import Response, jsonify, request
from flask_openapi3.models.info import Info
from flask_openapi3.openapi import OpenAPI
from pydantic import ValidationError
from werkzeug.exceptions import BadRequest, HTTPException, RequestEntityTooLarge

from totalrecall.errors import (
    EditedMeanwhile,
    InvalidInput,
    NameTaken,
    NotFound,
    RecallError,
    StoreUnavailable,
    invalid_fields,
)
from totalrecall.version import __version__
from totalrecall.worker import access, dashboard
from totalrecall.worker.api import BLUEPRINTS
from totalrecall.worker.api.common import Problem
from totalrecall.worker.state import Worker, worker
from totalrecall.worker.streams import streams

MAX_BODY = 50 * 1024 * 1024


def create_app(state: Worker) -> OpenAPI:
    app = OpenAPI(
        __name__,
        info=Info(title="Total Recall", version=__version__),
        security_schemes={"token": {"type": "apiKey", "in": "header", "name": "X-Worker-Token"}},
        validation_error_status=400,
        validation_error_model=Problem,
        validation_error_callback=_refuse_fields,
        doc_ui=False,
        static_folder=str(files("totalrecall.webui")),
        static_url_path="/static",
    )
    app.extensions["totalrecall"] = state
    app.config["MAX_CONTENT_LENGTH"] = MAX_BODY
    app.config["SOCK_SERVER_OPTIONS"] = {"ping_interval": 25, "max_message_size": 4096}
    app.before_request(access.guard)
    app.before_request(_check_body)
    app.after_request(access.harden)
    app.register_error_handler(Exception, _respond_to)
    app.add_url_rule("/", "dashboard", lambda: app.send_static_file("index.html"))
    app.add_url_rule("/api/docs", "docs", lambda: app.send_static_file("docs.html"))
    app.add_url_rule("/api/docs/openapi.json", "openapi", lambda: jsonify(app.api_doc))
    app.register_blueprint(streams)
    for blueprint in (*BLUEPRINTS, *dashboard.BLUEPRINTS):
        app.register_api(blueprint)
    return app


def _check_body() -> None:
    """Refuse a body that is no JSON.

    The OpenAPI library would report broken JSON as a missing body, and fail on JSON nested too deep.
    """
    # Sent in chunks, with no length, a body would be cut at the limit without a word.
    if request.content_length is None and len(request.get_data()) >= MAX_BODY:
        raise RequestEntityTooLarge
    if request.is_json and request.path != "/api/import" and request.get_data():
        try:
            request.get_json()
        except (BadRequest, RecursionError):
            raise InvalidInput("body", "is not valid JSON.") from None


def _problem(message: str, status: int, **more: str) -> Response:
    response = jsonify(error=message, **more)
    response.status_code = status
    return response


def _refuse_fields(error: ValidationError) -> Response:
    return _problem(str(invalid_fields(error.errors())), 400)


def _respond_to(error: Exception) -> Response:
    if isinstance(error, RequestEntityTooLarge):
        return _problem("body: is over the limit of 50 MB.", 413)
    if isinstance(error, HTTPException):
        response = _problem(error.description or error.name, error.code or 400)
        response.headers.extend(header for header in error.get_headers() if header[0] == "Allow")
        return response
    if isinstance(error, NameTaken):
        return _problem(str(error), 409, namesake=error.holder)
    if isinstance(error, RecallError) and not isinstance(error, StoreUnavailable):
        return _problem(
            str(error), 404 if isinstance(error, NotFound) else 409 if isinstance(error, EditedMeanwhile) else 400
        )
    worker().report(f"{request.method} {request.url_rule}", error)
    if isinstance(error, StoreUnavailable):
        return _problem(str(error), 503)
    return _problem(f"The worker failed. See {worker().core.home.logs / 'worker.log'}.", 500)
