"""The review page's server, for this machine only."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import PurePosixPath

from flask import Blueprint, Flask, Response, render_template, request
from pydantic import TypeAdapter, ValidationError
from werkzeug.exceptions import HTTPException
from werkzeug.serving import make_server

from ourworld.domain.names import SampleKey
from ourworld.results import Sample
from ourworld.review.access import LOOPBACK, guard, listen
from ourworld.review.answers import DecisionName, Stale, Submission, stands, submit, take_back
from ourworld.review.overview import PageState, overview
from ourworld.review.samples import ReviewSamples
from ourworld.review.views import Json, SampleView, Size, jpeg_of
from ourworld.support.errors import OurworldError
from ourworld.support.files import MEDIA_TYPES

MAX_REQUEST_BYTES = 5_000_000


@contextmanager
def serving(samples: ReviewSamples, author: str, port: int = 0) -> Iterator[str]:
    """Serve while the block runs, and yield the page's address."""
    # Loaded now, or the first save would wait for it.
    import_module("ourworld.results.scorer")
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    # Bound here because Werkzeug exits the process when it cannot bind.
    listener, token = listen(samples.column.work_folder / "review", port)
    busy = threading.Lock()
    with listener:
        app = Flask(__name__, static_url_path=f"/{token}/static")
        app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
        app.json.sort_keys = False  # type: ignore[attr-defined]
        guard(app, token)
        app.after_request(_state_media_type)
        app.register_blueprint(_routes(samples, author, busy), url_prefix=f"/{token}")
        for kind in (OurworldError, OSError, ValidationError, HTTPException):
            app.register_error_handler(kind, _explain)
        server = make_server(LOOPBACK, port, app, threaded=True, fd=listener.fileno())
        thread = threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True)
        thread.start()
        try:
            yield f"http://{LOOPBACK}:{listener.getsockname()[1]}/{token}/"
        finally:
            # A save under way is let finish.
            with busy:
                server.shutdown()
            thread.join()


def _state_media_type(response: Response) -> Response:
    stated = MEDIA_TYPES.get(PurePosixPath(request.path).suffix)
    if stated and request.endpoint == "static" and response.status_code < 400:
        response.mimetype = stated
    return response


def _routes(samples: ReviewSamples, author: str, busy: threading.Lock) -> Blueprint:
    routes, archive = Blueprint("review", __name__), samples.archive
    refused: dict[tuple[str, str], int] = {}  # the last attempt at each change that was answered "not saved"

    @routes.get("/")
    def page() -> str:
        return render_template("review.html", title=samples.column.settings.title)

    @routes.get("/picture/<week>/<model>/<topic>/<variant>/<sha256>")
    def picture(sha256: str, **key: str) -> Response:
        size: Size = TypeAdapter(Size).validate_python(request.args["size"])
        data = jpeg_of(archive, SampleKey(**key), sha256, size)
        return Response(data, mimetype="image/jpeg", headers={"Cache-Control": "private, max-age=3600"})

    @routes.post("/overview")
    def look_ahead() -> Json:
        with busy:
            return overview(samples, PageState.model_validate(request.json)) | {"author": author}

    @routes.post("/sample")
    def whole_sample() -> Json:
        view = SampleView(archive, TypeAdapter(SampleKey).validate_python(request.json))
        return {"sample": view.about(), "pictures": [view.picture(number) for number in view.pictures]}

    @routes.post("/decide")
    def decide() -> Json:
        submission = Submission.model_validate(request.json)
        return save(submission, lambda: submit(archive, submission, author), should_stand=True)

    @routes.post("/undo")
    def undo() -> Json:
        name = DecisionName.model_validate(request.json)
        return save(name, lambda: take_back(archive, name, author), should_stand=False)

    def save(name: DecisionName, change: Callable[[], Sample], *, should_stand: bool) -> Json:
        """Make the change, and report a failure only if the archive lacks it."""
        which, attempt = (request.path, name.id), request.args.get("attempt", 0, type=int)
        with busy:
            # A copy that was held up on its way must not save what the person was told is unsaved.
            if attempt < refused.get(which, 0):
                raise Stale("A later attempt at this has been refused.")
            try:
                samples.update(change())
            except (OurworldError, OSError) as error:
                samples.out_of_date = True
                # The disk can fill between a decision and its scores.
                if isinstance(error, Stale) or stands(archive, name) != should_stand:
                    refused[which] = attempt
                    raise
        return {}

    return routes


def _explain(error: Exception) -> Response:
    """The error as plain text. The page takes 400, 409 and 507 to mean that nothing was saved."""
    match error:
        case HTTPException():
            status, message = error.code or 500, error.description
        case OSError():
            status, message = 507, f"{error.filename or 'The archive'}: {error.strerror or error}."
        case _:
            status, message = 409 if isinstance(error, Stale) else 400, str(error)
    return Response(message, status, mimetype="text/plain")
