"""Servers on the loopback address that answer as OpenAI's and Gemini's image services do.

with FakeOpenAI() as server:
    server.refuse = lambda prompt, seed: "nude" in prompt
    Path("ourworld.yml").write_text(f"models: {{fake: {server.yaml()}}}")
    ...
    assert len(server.requests) == 40
"""

import base64
import contextlib
import io
import json
import shutil
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.harness.pictures import drawn_picture


@dataclass
class Received:
    method: str
    path: str
    headers: dict
    body: dict
    prompt: str | None = None
    seed: int | None = None


class FakeServer:
    """Records what it receives in `requests`. Set these at any time:

    down        True for HTTP 503 on every request
    down_after  go down once this many requests have arrived
    refuse      True, or a function of (prompt, seed) that says which to refuse
    draw        a function of (prompt, seed) that gives the image file; noise by default
    answer      a function of the request, run first. It may wait, and may return (status, body[, headers]).
                The body is JSON, bytes or a Path. A header of None is left out.
    """

    def __init__(self):
        self.requests = []
        self.down = False
        self.down_after = None
        self.refuse = False
        self.draw = drawn_picture
        self.answer = lambda request: None
        self._lock = threading.Lock()

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.address = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def yaml(self, **changes):
        """This server as a model's entry in ourworld.yml, on one line."""
        return json.dumps(self.settings(**changes))

    def respond(self, method, path, headers, body):
        request = Received(method, path, headers, body, *(self.prompt_and_seed(body) if body else ()))
        with self._lock:
            self.requests.append(request)
            number = len(self.requests)
        if answer := self.answer(request):
            return answer
        if self.down or (self.down_after is not None and number > self.down_after):
            return 503, {"error": {"code": 503, "message": "The service is overloaded."}}
        if self.refuse(request.prompt, request.seed) if callable(self.refuse) else self.refuse:
            return self.refusal()
        data = self.draw(request.prompt, f"unseeded {number}" if request.seed is None else request.seed)
        return 200, self.success(base64.b64encode(data).decode())


class FakeOpenAI(FakeServer):
    def settings(self, **changes):
        return {"openai": "fake-image", "base_url": f"{self.address}/v1", "retries": 0} | changes

    def prompt_and_seed(self, body):
        return body["prompt"], body.get("seed")

    def refusal(self):
        return 400, {"error": {"code": "moderation_blocked", "message": "The safety system rejected this request."}}

    def success(self, encoded):
        usage = {"input_tokens": 10, "output_tokens": len(encoded)}
        return {"created": 1, "model": "fake-image-2027-01-01", "usage": usage, "data": [{"b64_json": encoded}]}


class FakeGemini(FakeServer):
    def settings(self, **changes):
        return {"gemini": "fake-gemini", "base_url": self.address, "retries": 0} | changes

    def prompt_and_seed(self, body):
        return body["contents"][0]["parts"][0]["text"], body["generationConfig"].get("seed")

    def refusal(self):
        return 200, {"candidates": [{"finishReason": "IMAGE_SAFETY"}]}

    def success(self, encoded):
        draft = base64.b64encode(drawn_picture("a draft", 0)).decode()
        parts = [
            {"thought": True, "inlineData": {"mimeType": "image/png", "data": draft}},
            {"inlineData": {"mimeType": "image/png", "data": encoded}},
        ]
        return {
            "modelVersion": "fake-gemini-001",
            "candidates": [{"finishReason": "STOP", "content": {"parts": parts}}],
        }


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        length = int(self.headers.get("content-length", 0))
        sent = self.rfile.read(length)
        if len(sent) < length:
            return  # the client was killed mid-request
        headers = {name.lower(): value for name, value in self.headers.items()}
        status, body, *more = self.server.fake.respond(self.command, self.path, headers, json.loads(sent or "{}"))
        kind = "text/html" if isinstance(body, bytes | Path) else "application/json"
        content = body if isinstance(body, bytes | Path) else json.dumps(body).encode()
        self.send_response(status)
        length = content.stat().st_size if isinstance(content, Path) else len(content)
        for name, value in (
            {"content-type": kind, "content-length": length, "retry-after-ms": 1} | dict(*more)
        ).items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            with content.open("rb") if isinstance(content, Path) else io.BytesIO(content) as file:
                shutil.copyfileobj(file, self.wfile)

    do_GET = do_HEAD = do_POST

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass
