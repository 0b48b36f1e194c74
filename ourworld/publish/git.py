"""Running git, and reading what has reached the column's remote without pulling it."""

import os
import shutil
import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path

from ourworld.column.folder import ColumnFolder
from ourworld.support.errors import OurworldError

_SECONDS = 1800


def is_in_git(column: ColumnFolder) -> bool:
    root = column.root.resolve()
    return any((folder / ".git").exists() for folder in (root, *root.parents))


def git(folder: Path, *arguments: str, given: bytes = b"", env: Mapping[str, str] = {}, check: bool = True) -> bytes:
    """What the command printed. Without `check`, a failure gives nothing."""
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=folder,
            env={**os.environ, **env},
            input=given,
            capture_output=True,
            timeout=_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise OurworldError(f"git {arguments[0]} took over {_SECONDS // 60} minutes.") from None
    if done.returncode and check:
        raise OurworldError(f"git {arguments[0]} failed. {done.stderr.decode(errors='replace').strip()}")
    return b"" if done.returncode else done.stdout


def fetch(folder: Path, remote: str, ref: str) -> str | None:
    """The commit that the remote has at this ref, now in this repository. None if it has no such ref."""
    # Listing first tells a new branch from a remote that cannot be reached.
    heads = [line.split() for line in git(folder, "ls-remote", "--", remote, ref).decode().splitlines()]
    commit = next((commit for commit, name in heads if name == ref), None)
    if commit:
        git(folder, "fetch", "--quiet", "--no-tags", "--", remote, ref)
    return commit


def tree_entries(folder: Path, *arguments: str) -> dict[str, str]:
    """By path, the hash of each file that 'git ls-tree -r' lists, or 'folder'."""
    entries = (entry.split(b"\t", 1) for entry in git(folder, "ls-tree", "-r", "-z", *arguments).split(b"\0") if entry)
    return {os.fsdecode(name): "folder" if b" tree " in about else about.split()[2].decode() for about, name in entries}


def upstream_of(column: ColumnFolder) -> tuple[str, str] | None:
    """The remote and the ref that the column's own branch is pushed to."""
    if not is_in_git(column) or not shutil.which("git"):
        return None

    def ask(*arguments: str) -> str:
        return git(column.root, *arguments, check=False).decode().strip()

    branch = ask("symbolic-ref", "--short", "HEAD")
    remote = ask("config", f"branch.{branch}.remote") or "origin"
    ref = ask("config", f"branch.{branch}.merge") or (f"refs/heads/{branch}" if branch else "HEAD")
    return (remote, ref) if remote in ask("remote").split() else None


def files_upstream(column: ColumnFolder, is_wanted: Callable[[str], bool]) -> dict[str, bytes]:
    """Files in the archive on the column's remote, by their path from archive/."""
    upstream = upstream_of(column)
    try:
        commit = upstream and fetch(column.root, *upstream)
    except OurworldError as error:
        raise OurworldError(
            f"{error}\nNothing was published, since another machine may have pushed a hold there."
        ) from None
    if not commit:
        return {}
    entries = tree_entries(column.root, commit, "--", "archive").items()
    blobs = {name: blob.encode() for path, blob in entries if is_wanted(name := path.removeprefix("archive/"))}
    output, files, at = git(column.root, "cat-file", "--batch", given=b"\n".join([*blobs.values(), b""])), {}, 0
    for name in blobs:
        start = output.index(b"\n", at) + 1
        at = start + int(output[at:start].split()[2]) + 1
        files[name] = output[start : at - 1]
    return files
