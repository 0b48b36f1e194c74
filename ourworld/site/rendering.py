"""Running MkDocs on some of a site's pages, so that each comes out as it would in a build of them all."""

import logging
import os
import re
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from logging.handlers import BufferingHandler
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import jinja2
from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.plugins import BasePlugin, event_priority
from mkdocs.structure.files import File, Files, InclusionLevel, file_sort_key, set_exclusions
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page

from ourworld.site import paths
from ourworld.site.config import CONFIG_FILE
from ourworld.site.outputs import files_under, template_cache
from ourworld.site.own_files import HideComments
from ourworld.support.errors import OurworldError
from ourworld.support.files import link_or_copy

# Finished HTML that is also kept out of the search.
_FIGURE = re.compile(r'<(figure|table|form) class="ow-[^>]* data-search-exclude>.*?</\1>', re.DOTALL)
_SLOT = re.compile(r"<figure data-slot=\d+></figure>")


def render_site(root: Path, folder: Path, generated: Collection[str], due: Collection[str]) -> list[str]:
    """Writes the theme, people's own pages, the sitemap and the `due` pages into `folder`. Returns any warnings."""
    return _run_mkdocs(root, folder, generated, due, keep=lambda file: not file.endswith((".js.map", ".css.map")))


def render_pages(root: Path, folder: Path, generated: Collection[str], due: Collection[str]) -> list[str]:
    """Writes just the `due` pages, which are weekly ones."""
    wanted = {paths.html_of(file) for file in due}
    return _run_mkdocs(root, folder, generated, set(due), keep=wanted.__contains__)


def _run_mkdocs(
    root: Path, folder: Path, generated: Collection[str], due: Collection[str], keep: Callable[[str], bool]
) -> list[str]:
    """Of the files that MkDocs writes, moves those to `keep` into `folder`."""
    os.environ["NO_MKDOCS_2_WARNING"] = "1"
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".") as scratch, _logged("mkdocs") as records:
        built = Path(scratch, "site").resolve()
        try:
            config = load_config(str(root / CONFIG_FILE), site_dir=str(built), use_directory_urls=True)
            docs = config.docs_dir
            if list(config.plugins) == ["material/search"]:
                # MkDocs would take longer to list the generated files than to render the few that are due.
                config.docs_dir = _without_results(docs, built.with_name("docs"))
            else:
                # The column has plugins of its own, which may gather from every page.
                due = {*due, *(file for file in generated if paths.is_searched(file))}
            config.plugins["ourworld"] = _RenderOnly(docs, generated, due)
            config.plugins["ourworld-figures"] = _SetFiguresAside()
            config.plugins["ourworld-comments"] = HideComments()  # type: ignore[assignment]
            config.plugins.on_startup(command="build", dirty=False)
            try:
                build(config)
            finally:
                config.plugins.on_shutdown()
        except Exception as error:  # themes, plugins and Markdown extensions raise what they like
            causes = " ".join([*(record.getMessage() for record in records), str(error)])
            raise OurworldError(
                f"{root / CONFIG_FILE}: MkDocs could not build the site, so the last one stays. "
                f"Mend this and build again: {causes}"
            ) from None
        for file in filter(keep, list(files_under(built))):
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (built / file).replace(folder / file)
        return [f"MkDocs: {record.getMessage()}" for record in records]


def _without_results(docs: str, copy: Path) -> str:
    def left_out(folder: str, names: list[str]) -> list[str]:
        results = Path(docs, paths.RESULTS)
        return [name for name in names if Path(folder, name) == results or not Path(folder, name).exists()]

    shutil.copytree(docs, copy, ignore=left_out, copy_function=link_or_copy)
    return str(copy)


def _entries(menu: object) -> Iterator[str]:
    """The files and addresses in a menu, however deep."""
    if isinstance(menu, dict | list):
        for each in menu.values() if isinstance(menu, dict) else menu:
            yield from _entries(each)
    elif isinstance(menu, str):
        yield menu


class _RenderOnly(BasePlugin):  # type: ignore[no-untyped-call, type-arg]
    """Leaves out the generated files that are not due, but lets the menu, the sitemap and links find them."""

    def __init__(self, docs: str, generated: Collection[str], due: Collection[str]) -> None:
        self.docs, self.generated, self.due = docs, generated, due
        self.mapped: list[File] = []

    def on_files(self, files: Files, /, *, config: Any) -> Files:
        own = [file for file in files.documentation_pages() if file.src_uri not in self.generated]
        menu = {entry.lstrip("/") for entry in _entries(config.nav)}
        needed = [name for name in self.generated if name in self.due or name in menu or paths.is_searched(name)]
        # People's own pages may link anywhere.
        for name in sorted(self.generated if own else needed):
            if name not in files.src_uris:
                files.append(File(name, self.docs, config.site_dir, use_directory_urls=True))
        searched = [files.src_uris[name] for name in needed if paths.is_searched(name)]
        set_exclusions(searched, config)
        self.mapped = sorted([*own, *Files(searched).documentation_pages()], key=file_sort_key)
        for file in files:
            if file.src_uri in self.generated and file.src_uri not in self.due:
                file.inclusion = InclusionLevel.EXCLUDED
        return files

    def on_nav(self, nav: Navigation, /, *, config: Any, **_: Any) -> Navigation:
        """Where the menu gives a page no title, it takes the page's own, whether or not that is due."""
        for page in nav.pages:
            if page.title is None and page.file.src_uri in self.generated:
                page.read_source(config)
        return nav

    def on_env(self, env: jinja2.Environment, /, **_: Any) -> jinja2.Environment:
        env.bytecode_cache = template_cache("mkdocs")
        return env

    def on_template_context(self, context: Any, /, *, template_name: str, config: Any) -> Any:
        """Gives the sitemap every page but the weekly ones, whichever were rendered."""
        for file in self.mapped:
            file.page = file.page or Page(None, file, config)
        return context | {"pages": self.mapped}


class _SetFiguresAside(BasePlugin):  # type: ignore[no-untyped-call, type-arg]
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


@contextmanager
def _logged(name: str) -> Iterator[list[logging.LogRecord]]:
    logger, handler = logging.getLogger(name), BufferingHandler(capacity=10**9)
    handler.setLevel(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        logger.removeHandler(handler)
