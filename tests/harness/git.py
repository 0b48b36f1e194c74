"""Clones of a column on several machines, and their bare remote."""

import io
import os
import subprocess
from pathlib import Path

from ourworld.archive import storage
from ourworld.site import paths
from ourworld.support.files import write_file
from tests.harness.columns import ColumnUnderTest
from tests.harness.files import csv_rows
from tests.harness.pictures import colour_of, numbered_picture


def git(*arguments, cwd="."):
    return subprocess.run(["git", *arguments], cwd=cwd, check=True, capture_output=True, text=True).stdout


class Clone(ColumnUnderTest):
    """One machine's copy of a column."""

    def __init__(self, root):
        super().__init__(root)
        self.inputs = root.parent  # so that git does not take them

    def run(self, *arguments, status=0):
        storage._THIS_PROCESS = os.urandom(16)  # as if each command were a process of its own
        return super().run(*arguments, status=status)

    def folder_of(self, colours):
        """A folder of numbered pictures."""
        folder = self.inputs / "pictures" / "-".join(map(str, colours))
        for number, colour in enumerate(colours, 1):
            write_file(folder / f"{number}.png", numbered_picture(colour))
        return folder

    def git(self, *arguments):
        return git(*arguments, cwd=self.root)

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", "Save the column")

    def pull(self):
        self.commit()
        self.git("pull", "--quiet", "--no-rebase", "--no-edit")

    def push(self):
        self.commit()
        self.git("push", "--quiet")

    def copy_pictures_from(self, other):
        for file in other.root.glob("archive/**/images/[0-9]*"):
            if not (copy := self.root / file.relative_to(other.root)).exists():
                write_file(copy, file.read_bytes())


class Remote:
    """A bare repository, with the site on its gh-pages branch."""

    def __init__(self, root):
        self.root = root
        git("init", "--quiet", "--bare", "--initial-branch", "main", str(root))

    def join(self, first, second):
        """Pushes the first machine's column, and clones it for the second."""
        first.git("init", "--quiet", "--initial-branch", "main")
        first.git("remote", "add", "origin", str(self.root))
        first.commit()
        first.git("push", "--quiet", "--set-upstream", "origin", "main")
        git("clone", "--quiet", str(self.root), str(second.root))

    def head(self):
        return git("for-each-ref", "--format=%(objectname)", "refs/heads/gh-pages", cwd=self.root).strip()

    def text(self, name):
        return git("show", f"gh-pages:{name}", cwd=self.root)

    def table(self, name):
        return csv_rows(self.text(f"{paths.DATA}{name}.csv"))

    def files_ever(self):
        """The blob and the path of every file in the branch's history."""
        commits = git("rev-list", "gh-pages", cwd=self.root).split()
        lines = [line for commit in commits for line in git("ls-tree", "-r", commit, cwd=self.root).splitlines()]
        return {(line.split()[2], line.split("\t")[1]) for line in lines}

    def colours_ever(self):
        blobs = [blob for blob, name in self.files_ever() if Path(name).suffix == ".webp" and Path(name).stem.isdigit()]
        given = "".join(f"{blob}\n" for blob in blobs).encode()
        done = subprocess.run(
            ["git", "cat-file", "--batch"], cwd=self.root, input=given, capture_output=True, check=True
        )
        stream = io.BytesIO(done.stdout)
        return {colour_of(stream.read(int(stream.readline().split()[2]) + 1)[:-1]) for _ in blobs}
