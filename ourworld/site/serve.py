"""A preview of the built site, for this machine only."""

import json
from collections.abc import Callable
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO, Protocol
from urllib.parse import parse_qs, urlsplit

from ourworld.support.errors import OurworldError
from ourworld.support.files import MEDIA_TYPES

_VERSION = "/.version"
_RELOAD = """<script>
{
  const version = VERSION, ask = "ASK?page=" + encodeURIComponent(location.pathname);
  setInterval(() => document.hidden || fetch(ask).then((answer) => answer.json()).then((now) => {
    if (now !== version) location.reload();
  }, () => {}), 300);
}
</script>""".replace("ASK", _VERSION)


class Live(Protocol):
    """What a server needs in order to show drafts, and to reload pages that change."""

    @property
    def folder(self) -> Path:
        """Its files stand in front of the site's."""

    def prepare(self, path: str) -> str:
        """Brings the page at this address up to date, and gives a text that changes whenever it does."""

    def banner(self) -> str:
        """HTML for every page."""


class _Handler(SimpleHTTPRequestHandler):
    extensions_map = SimpleHTTPRequestHandler.extensions_map | MEDIA_TYPES

    def end_headers(self) -> None:
        # A picture that has just been withheld must not linger in the browser.
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        pass


class _LiveHandler(_Handler):
    def __init__(self, *arguments: Any, live: Live, directory: str) -> None:
        self.live = live
        super().__init__(*arguments, directory=directory)

    def translate_path(self, path: str) -> str:
        built = Path(super().translate_path(path))
        in_front = self.live.folder / built.relative_to(self.directory)
        return str(in_front if in_front.is_file() or (in_front / "index.html").is_file() else built)

    def send_head(self) -> BytesIO | BinaryIO | None:
        address = urlsplit(self.path)
        if address.path == _VERSION:
            page = parse_qs(address.query).get("page", ["/"])[0]
            return self._send(json.dumps(self.live.prepare(page)).encode(), "application/json")
        version, page = self.live.prepare(address.path), address.path.removesuffix("index.html")
        file = Path(self.translate_path(page)) / "index.html"
        if not (page.endswith("/") and file.is_file()):
            return super().send_head()
        added = self.live.banner() + _RELOAD.replace("VERSION", json.dumps(version))
        before, end, after = file.read_bytes().rpartition(b"</body>")
        return self._send(before + added.encode() + end + after if end else after, "text/html; charset=utf-8")

    def _send(self, content: bytes, kind: str) -> BytesIO:
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return BytesIO(content)


def open_server(folder: Path, port: int, live: Live | None = None) -> ThreadingHTTPServer:
    handler: Callable[..., _Handler] = partial(_LiveHandler, live=live) if live else _Handler
    try:
        return ThreadingHTTPServer(("127.0.0.1", port), partial(handler, directory=str(folder.absolute())))
    except OSError as error:
        raise OurworldError(f"Port {port} cannot be used ({error.strerror}). Choose another with --port.") from None
