"""From docs/ to site/ with MkDocs: in a staging folder, rebuilding no weekly page that is unchanged."""

import filecmp
import json
import logging
import os
import re
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

from ourworld.column.folder import ColumnFolder
from ourworld.site import paths
from ourworld.site.config import CONFIG_FILE
from ourworld.site.outputs import MARK, Outputs, files_under, key_of, recall, stamp
from ourworld.site.own_files import HideComments, keep_what_is_used
from ourworld.support.errors import OurworldError
from ourworld.support.files import write_file

# MkDocs holds every page in memory until it has finished.
_BATCH = 400
# Finished HTML that is also kept out of the search.
_FIGURE = re.compile(r'<(figure|table|form) class="ow-[^>]* data-search-exclude>.*?</\1>', re.DOTALL)
_SLOT = re.compile(r"<figure data-slot=\d+></figure>")


def run_builder(column: ColumnFolder, outputs: Outputs, menu: Collection[str]) -> tuple[int, list[str]]:
    """Returns the site's size in bytes and MkDocs' warnings. On any failure the last good site stays."""
    site, memory = column.root / "site", column.work_folder / "site-built.json"
    # On the same disk as the site, so that swapping them is a rename.
    staging, old = column.work_folder / "site-next", column.work_folder / "site-last"
    if old.exists() and not site.exists():
        old.rename(site)  # a build was killed between its two renames
    last = recall(memory)
    frame = _frame(column, outputs)
    whole = key_of((frame, sorted(outputs.files.items())))
    if last.get("whole") == whole and last["site"] == _contents(site)[0]:
        return last["size"], last["warnings"]

    archived = {file: outputs.files[file] for file in outputs.files if paths.is_archived(file) and file.endswith(".md")}
    reusable = last["pages"] if last.get("frame") == frame else {}
    kept = {file for file in archived if reusable.get(file) == [archived[file], stamp(site / _html(file))]}
    for folder in (staging, old):
        shutil.rmtree(folder, ignore_errors=True)
    try:
        warnings = _build(column, staging, outputs, sorted(archived.keys() - kept), menu)
        for file in list(files_under(staging)):
            # What came out the same keeps its date, so caches and mirrors need not fetch it again.
            if (site / file).is_file() and filecmp.cmp(site / file, staging / file, shallow=False):
                (staging / file).unlink()
                _link(site / file, staging / file)
        for file in kept:
            _link(site / _html(file), staging / _html(file))
        for file in outputs.files:
            if not file.endswith(".md") and not file.startswith(paths.THEME) and not file.endswith(MARK):
                _link(outputs.docs / file, staging / file)
        own = [file for file in files_under(outputs.docs) if file not in outputs.files]
        if copied := {file for file in own if (staging / file).is_file()}:
            written = [file for file in files_under(staging) if not file.startswith(paths.RESULTS)]
            own_pages = [file for file in written if file.endswith(".html")]
            keep_what_is_used(staging, copied, own_pages, outputs.links, column.settings.site.url or "")
        if site.exists():
            site.rename(old)
        staging.rename(site)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    shutil.rmtree(old, ignore_errors=True)

    contents, size = _contents(site)
    pages = {file: [archived[file], stamp(site / _html(file))] for file in archived}
    built = {"whole": whole, "frame": frame, "site": contents, "size": size, "warnings": warnings, "pages": pages}
    write_file(memory, json.dumps(built))
    return size, warnings


def _frame(column: ColumnFolder, outputs: Outputs) -> str:
    """Stands for everything but a page's own text that shapes its HTML."""
    own = [file for file in files_under(outputs.docs) if file not in outputs.files]
    return key_of(
        (
            (column.root / CONFIG_FILE).read_bytes(),
            sorted((file, stamp(outputs.docs / file)) for file in own),
            sorted(item for item in outputs.files.items() if item[0].startswith(paths.THEME)),
            [version(package) for package in ("mkdocs", "mkdocs-material", "markdown")],
        )
    )


def _contents(site: Path) -> tuple[str, int]:
    stamps = sorted((file, stamp(f"{site}/{file}") or [0]) for file in files_under(site))
    return key_of(stamps), sum(each[0] for _, each in stamps)


def _build(
    column: ColumnFolder, staging: Path, outputs: Outputs, archived: list[str], menu: Collection[str]
) -> list[str]:
    """Every batch holds the menu's pages, so all get the same menu. The last also gives the search and the theme."""
    tabs = {f"{page}index.md" for page in menu}
    searched = {file for file in outputs.files if file.endswith(".md") and not paths.is_archived(file)}
    batches = [archived[at : at + _BATCH] for at in range(0, len(archived), _BATCH)] or [[]]
    warnings = _mkdocs(column, staging, outputs.files.keys() - searched - set(batches.pop()))
    for batch in batches:
        scratch = staging / ".batch"
        warnings += _mkdocs(column, scratch, outputs.files.keys() - tabs - set(batch))
        for file in batch:
            _link(scratch / _html(file), staging / _html(file))
        shutil.rmtree(scratch)
    for source_map in staging.rglob("*.min.*.map"):
        source_map.unlink()
    return list(dict.fromkeys(warnings))


def _mkdocs(column: ColumnFolder, folder: Path, leave_out: Collection[str]) -> list[str]:
    os.environ["NO_MKDOCS_2_WARNING"] = "1"
    from mkdocs.commands.build import build
    from mkdocs.config import load_config
    from mkdocs.plugins import BasePlugin, event_priority
    from mkdocs.structure.files import Files, InclusionLevel

    class LeaveOut(BasePlugin):  # type: ignore[no-untyped-call, type-arg]
        def on_files(self, files: Files, /, *, config: Any) -> Files:
            for file in files:
                if file.src_uri in leave_out:
                    file.inclusion = InclusionLevel.EXCLUDED
            return files

        def on_template_context(self, context: Any, /, *, template_name: str, config: Any) -> Any:
            # Otherwise the sitemap would list whichever weekly pages happened to be in this batch.
            return context | {"pages": [file for file in context["pages"] if not paths.is_archived(file.src_uri)]}

    class SetFiguresAside(BasePlugin):  # type: ignore[no-untyped-call, type-arg]
        """MkDocs would parse their HTML three times, which is most of its work, and change none of it."""

        def __init__(self) -> None:
            self.aside: dict[str, str] = {}

        @event_priority(-100)
        def on_page_markdown(self, markdown: str, /, *, page: Any, **_: Any) -> str:
            generated = page.file.src_uri.startswith(paths.RESULTS)
            return _FIGURE.sub(self.set_aside, markdown) if generated else markdown

        def set_aside(self, found: re.Match[str]) -> str:
            if ' id="' in found[0] or "<figure" in found[0][1:]:
                return found[0]
            slot = f"<figure data-slot={len(self.aside)}></figure>"
            self.aside[slot] = found[0]
            return slot

        @event_priority(100)
        def on_post_page(self, output: str, /, **_: Any) -> str:
            return _SLOT.sub(lambda found: self.aside.get(found[0], found[0]), output)

    file = column.root / CONFIG_FILE
    with _logged("mkdocs") as records:
        try:
            config = load_config(str(file), site_dir=str(folder.resolve()), use_directory_urls=True)
            config.plugins["ourworld"] = LeaveOut()
            config.plugins["ourworld-figures"] = SetFiguresAside()
            config.plugins["ourworld-comments"] = HideComments()  # type: ignore[assignment]
            config.plugins.on_startup(command="build", dirty=False)
            try:
                build(config)
            finally:
                config.plugins.on_shutdown()
        except Exception as error:  # themes, plugins and Markdown extensions raise what they like
            causes = " ".join([*(record.getMessage() for record in records), str(error)])
            raise OurworldError(
                f"{file}: MkDocs could not build the site, so the last one stays. Mend this and build again: {causes}"
            ) from None
        return [f"MkDocs: {record.getMessage()}" for record in records]


@contextmanager
def _logged(name: str) -> Iterator[list[logging.LogRecord]]:
    logger, handler = logging.getLogger(name), BufferingHandler(capacity=10**9)
    handler.setLevel(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        logger.removeHandler(handler)


def _html(page: str) -> str:
    return page.removesuffix(".md") + ".html"


def _link(source: Path, target: Path) -> None:
    """Generated files are only ever replaced whole, so two names can share one file."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        target.hardlink_to(source)
    except OSError:
        shutil.copy2(source, target)
