"""Keeping a renamed topic's or model's old addresses working."""

import html
from collections.abc import Iterable, Sequence
from pathlib import Path

from ourworld.archive.events import Rename
from ourworld.site import paths
from ourworld.support.files import write_file

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="robots" content="noindex"><title>This page has moved</title>
<meta http-equiv="refresh" content="0; url={address}"><link rel="canonical" href="{address}">
<p>This page has <a href="{address}">a new address</a>.</p></html>
"""


def write_redirects(site: Path, published: Iterable[str], renames: Sequence[Rename]) -> None:
    """For each page that was published and that a rename has moved, writes one that leads to it."""
    gone = [name for name in published if renames and name.endswith("/index.html") and not (site / name).exists()]
    moved = {name: _renamed(name.removesuffix("index.html"), renames) for name in gone}
    for name, page in [(name, page) for name, page in moved.items() if (site / page / "index.html").exists()]:
        write_file(site / name, _PAGE.format(address=html.escape(paths.relative(page, name))))


def _renamed(page: str, renames: Sequence[Rename]) -> str:
    for rename in renames:
        week = paths.week(page.removeprefix(paths.WEEKS).partition("/")[0])
        for parent in (paths.TOPICS, paths.WORD_STUDIES, week) if rename.level == "topic" else (paths.MODELS,):
            if page.startswith(old := f"{parent}{paths.slug(rename.old)}/"):
                page = f"{parent}{paths.slug(rename.new)}/{page.removeprefix(old)}"
    return page
