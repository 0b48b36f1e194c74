"""Where a site is published: a folder, or a branch that is written without ever being checked out."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from ourworld.archive.records import digest
from ourworld.column.folder import SETTINGS_FILE, ColumnFolder
from ourworld.publish.git import fetch, git, is_in_git, tree_entries, upstream_of
from ourworld.support.errors import OurworldError
from ourworld.support.files import write_file

MANIFEST = ".ourworld-site.json"
DEFAULT_FOLDER = "public"
_OWN_FOLDERS = ("site", "docs", "archive", ".ourworld", "prompts", "notes", "articles", "references")
_OWN_SUBJECT = re.compile(r"Publish (corrections|\d{4}-W\d\d[-\dW, ]*(and \d+ more)?)")


class Target(Protocol):
    def read(self, name: str) -> bytes | None: ...

    def hashes_of(self, site: Path, names: Sequence[str]) -> dict[str, str]: ...

    def existing(self, names: Sequence[str]) -> dict[str, str]:
        """The hash of whatever stands in the way of each name."""

    def update(
        self, site: Path, changed: Sequence[str], removed: Sequence[str], manifests: Sequence[bytes], message: str
    ) -> None:
        """Writes and removes files. `manifests` are the one that holds meanwhile, and the one that holds after."""

    def who_sees_the_column(self) -> str | None:
        """A warning, if the column's private files lie where the site's readers may find them."""
        return None

    def why_history_stays(self) -> str | None:
        """A message, if what has been taken off the site can still be found in earlier versions of it."""
        return None


def has_no_destination(column: ColumnFolder) -> bool:
    """As in a new column: its settings name none, and it has no repository to push from."""
    return not column.settings.publish.model_fields_set and not is_in_git(column)


@contextmanager
def open_target(column: ColumnFolder) -> Iterator[Target]:
    settings = column.settings.publish
    if settings.folder or has_no_destination(column):
        yield _Folder(column, settings.folder or DEFAULT_FOLDER)
        return
    with TemporaryDirectory() as scratch:
        yield _Branch(column, Path(scratch))


def _file_hash(file: Path) -> str:
    return digest(file.read_bytes())[:16]


class _Folder(Target):
    def __init__(self, column: ColumnFolder, folder: str) -> None:
        self._root = (column.root / Path(folder).expanduser()).resolve()
        own = [(column.root / name).resolve() for name in _OWN_FOLDERS]
        if column.root.resolve().is_relative_to(self._root) or any(map(self._root.is_relative_to, own)):
            raise OurworldError(
                f"{SETTINGS_FILE}: publish > folder: '{folder}' is one of the column's own, or holds the column. "
                "Use another."
            )

    def __str__(self) -> str:
        return str(self._root)

    def read(self, name: str) -> bytes | None:
        return (self._root / name).read_bytes() if (self._root / name).exists() else None

    def hashes_of(self, site: Path, names: Sequence[str]) -> dict[str, str]:
        return {name: _file_hash(site / name) for name in names}

    def existing(self, names: Sequence[str]) -> dict[str, str]:
        # Resolved once for each folder, since a site has tens of thousands of files.
        is_inside = cache(lambda folder: (self._root / folder).resolve().is_relative_to(self._root))
        found = {}
        for name in names:
            path = self._root / name
            if not is_inside(os.path.split(name)[0]) or path.is_symlink() or path.is_dir():
                found[name] = "not a file in this folder"
            else:
                with suppress(FileNotFoundError, NotADirectoryError):
                    found[name] = _file_hash(path)
        return found

    def update(
        self, site: Path, changed: Sequence[str], removed: Sequence[str], manifests: Sequence[bytes], message: str
    ) -> None:
        write_file(self._root / MANIFEST, manifests[0], durable=True)
        # Pages go last, so that a reader never gets one before its pictures.
        for name in sorted(changed, key=lambda name: name.endswith(".html")):
            write_file(self._root / name, (site / name).read_bytes())
        for name in removed:
            (self._root / name).unlink()
            with suppress(OSError):
                os.removedirs((self._root / name).parent)
        write_file(self._root / MANIFEST, manifests[1], durable=True)


class _Branch(Target):
    """Keeps one commit of ourworld's, on top of the last that anyone else made."""

    def __init__(self, column: ColumnFolder, scratch: Path) -> None:
        remote, branch = column.settings.publish.remote, column.settings.publish.branch
        self._root, self._remote, self._ref = column.root, remote, f"refs/heads/{branch}"
        self._column, self._scratch = column, scratch
        self._name = f"the branch {branch} of {remote.rpartition('@')[2]}"
        advice = (
            f"To publish to a branch, make the column a git repository with the remote '{remote.rpartition('@')[2]}'. "
            f"To publish to a folder, put 'publish: {{folder: PATH}}' in {SETTINGS_FILE}."
        )
        if not shutil.which("git"):
            raise OurworldError(f"git is not installed. {advice}")
        try:
            self._git("check-ref-format", self._ref)
            self._root = Path(os.fsdecode(self._git("rev-parse", "--show-toplevel").rstrip(b"\r\n")))
            self._head = fetch(self._root, remote, self._ref)
        except OurworldError as error:
            raise OurworldError(f"{error}\n{advice}") from None
        self._files = tree_entries(self._root, "-t", self._head) if self._head else {}
        self._base = self._last_foreign_commit()
        if self._head:
            self._git("read-tree", self._head)
        if any(name.rpartition("/")[2] == SETTINGS_FILE for name in self._files):
            raise OurworldError(
                f"{SETTINGS_FILE}: publish > branch: '{branch}' holds the column itself, so serving it would expose "
                "the archive. Use a branch of its own, such as gh-pages."
            )

    def __str__(self) -> str:
        return self._name

    def read(self, name: str) -> bytes | None:
        return self._git("cat-file", "blob", self._files[name]) if name in self._files else None

    def hashes_of(self, site: Path, names: Sequence[str]) -> dict[str, str]:
        paths = b"".join(os.fsencode(site.resolve() / name) + b"\n" for name in names)
        hashes = self._git("hash-object", "-w", "--no-filters", "--stdin-paths", given=paths).decode().split()
        return dict(zip(names, hashes, strict=True))

    def existing(self, names: Sequence[str]) -> dict[str, str]:
        # Git would silently drop a file that stands where the site needs a folder.
        folders = {parent.as_posix() for name in names for parent in Path(name).parents}
        in_the_way = [name for name in folders if self._files.get(name, "folder") != "folder"]
        return {name: self._files[name] for name in (*names, *in_the_way) if name in self._files}

    def update(
        self, site: Path, changed: Sequence[str], removed: Sequence[str], manifests: Sequence[bytes], message: str
    ) -> None:
        blobs = self.hashes_of(site, changed)
        # Without .nojekyll, GitHub Pages rebuilds the site and drops some of its files.
        extras = {MANIFEST: manifests[1]} | ({} if ".nojekyll" in self._files else {".nojekyll": b""})
        for name, content in extras.items():
            blobs[name] = self._git("hash-object", "-w", "--stdin", given=content).decode().strip()
        if not removed and all(self._files.get(name) == blob for name, blob in blobs.items()):
            return
        entries = [f"0 {self._files[name]}\t{name}" for name in removed]
        entries += [f"100644 {blob}\t{name}" for name, blob in blobs.items()]
        self._git("update-index", "-z", "--index-info", given=b"".join(os.fsencode(entry) + b"\0" for entry in entries))
        tree = self._git("write-tree").decode().strip()
        parent = ["-p", self._base] if self._base else []
        commit = self._git("commit-tree", tree, *parent, "-m", message).decode().strip()
        # Told that its history stops at the old commit, git sends only the files that differ from that commit's.
        shallow = self._scratch / "shallow"
        shallow.write_bytes(f"{self._head}\n".encode() if self._head != self._base else b"")
        # If anyone has pushed since the branch was checked, this fails and their work stands.
        lease = f"--force-with-lease={self._ref}:{self._head or ''}"
        self._git("push", "--quiet", lease, "--", self._remote, f"{commit}:{self._ref}", GIT_SHALLOW_FILE=str(shallow))

    def who_sees_the_column(self) -> str | None:
        upstream = upstream_of(self._column)
        if not upstream or upstream[0] != self._remote:
            return None
        return (
            f"The column's own files go to '{self._remote}' too. Unless that repository is private, anyone can read "
            "its held weeks, notes and correctors' names: give the site a repository of its own under 'publish'."
        )

    def why_history_stays(self) -> str | None:
        if not self._base or not self._git("log", "-1", "--format=%H", self._base, "--", MANIFEST):
            return None
        return (
            f"pictures have left the site, but any that it had at commit {self._base[:10]} stay in the history of "
            f"{self}, since someone else made that commit. To erase them, move files such as CNAME into docs/, "
            "delete the branch on the remote, and publish again."
        )

    def _last_foreign_commit(self) -> str | None:
        """The newest commit that ourworld did not make. Its own say 'Publish', and change the manifest."""
        if not self._head:
            return None
        wrote_manifest = self._git("rev-list", "--first-parent", "--no-merges", self._head, "--", MANIFEST).split()
        log = self._git("log", "--first-parent", "--no-show-signature", "--format=%H %s", self._head)
        for line in log.splitlines():
            commit, _, subject = line.partition(b" ")
            if commit not in wrote_manifest or not _OWN_SUBJECT.fullmatch(subject.decode(errors="replace")):
                return commit.decode()
        return None

    def _git(self, *arguments: str, given: bytes = b"", **env: str) -> bytes:
        try:
            return git(self._root, *arguments, given=given, env={"GIT_INDEX_FILE": str(self._scratch / "index"), **env})
        except OurworldError as error:
            raise OurworldError(f"Publishing to {self}: {error}") from None
