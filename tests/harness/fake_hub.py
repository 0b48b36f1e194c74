"""A server on the loopback address that answers as the Hugging Face hub does, for one repository."""

import hashlib
import re
import threading
from pathlib import Path
from urllib.parse import unquote

from tests.harness.fake_providers import FakeServer

OLD, NEW = "a" * 40, "b" * 40


class FakeHub(FakeServer):
    """Serves `folder` under any name. Its main branch is at `main`; with `silent` it accepts and never answers."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.main, self.silent = Path(folder), OLD, False
        self.downloaded = []
        self.answer = self.serve
        self._closed = threading.Event()

    def __exit__(self, *_):
        self._closed.set()
        super().__exit__()

    def serve(self, request):
        if self.silent:
            self._closed.wait(600)
            return 503, {}
        path = unquote(request.path).partition("?")[0]
        commit = OLD if OLD in path or "/v1" in path else self.main
        files = {file.relative_to(self.folder).as_posix(): file for file in self.folder.rglob("*.*")}
        ids = {name: hashlib.sha1(name.encode()).hexdigest() for name in files}
        if "/tree/" in path:
            sizes = {name: file.stat().st_size for name, file in files.items()}
            return 200, [{"type": "file", "path": name, "size": sizes[name], "oid": ids[name]} for name in files]
        if path.startswith("/api/"):
            return 200, {"id": "acme/tiny", "sha": commit, "siblings": [{"rfilename": name} for name in files]}
        name = re.sub(r".*/resolve/\w+/", "", path)
        if name not in files:
            return 404, {}, {"x-error-code": "EntryNotFound", "x-repo-commit": commit}
        if request.method == "GET":
            self.downloaded.append(name)
        return 200, files[name], {"x-repo-commit": commit, "etag": f'"{ids[name]}"'}


def save_as_published(pipeline, folder):
    """Laid out as SD-Turbo's repository is: each part in float32 and in fp16, beside an unwanted checkpoint."""
    import torch

    pipeline.to(torch.float32).save_pretrained(folder)
    pipeline.to(torch.float16).save_pretrained(folder, variant="fp16")
    (Path(folder) / "sd_turbo.safetensors").write_bytes(b"the whole model in one file")
    (Path(folder) / "README.md").write_text("A model card.")
    return Path(folder)
