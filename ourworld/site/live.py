"""Keeping `serve` up to date as the columnist saves."""

import shutil
import threading
import time
from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from ourworld.column.folder import SETTINGS_FILE, ColumnFolder
from ourworld.results import Results
from ourworld.site import paths
from ourworld.site.articles.files import FOLDER, find_articles, says_draft
from ourworld.site.articles.preview import Previewer
from ourworld.site.articles.status import survey
from ourworld.site.build import Built
from ourworld.site.config import CONFIG_FILE, files_named_in
from ourworld.site.outputs import is_generated, key_of, stamp, stamp_all
from ourworld.site.staging import MEMORY
from ourworld.support.errors import OurworldError

_PICTURES = (".png", ".jpg", ".jpeg", ".webp")
_LOOK_EVERY = 0.2  # seconds
_QUIET = 2  # seconds after an article is saved before the rest of the site is built, so that its own page comes first


class _Sources(NamedTuple):
    """Each changes whenever those files do."""

    articles: str  # but for drafts
    written: str  # all else that the columnist writes
    site: str  # which another command may build


class LiveSite:
    """An article's page is made when it is asked for, if its file has changed. The rest is built again in a lull."""

    def __init__(
        self,
        folder: Path,
        column: ColumnFolder,
        build: Callable[[], tuple[Results, Built]],
        say: Callable[[str], None],
    ) -> None:
        """`folder` is an empty one, for the articles' pages. `build` reads the column afresh and builds its site."""
        self.folder, self._root, self._build, self._say = folder, column.root, build, say
        self._built_memory = column.work_folder / MEMORY
        self._lock = threading.Lock()
        self._fault = ""
        self._shown: dict[str, str] = {}  # the version of each article's page
        self._sources = self._stamp_sources()
        self._adopt(*build())

    def unseen_by_readers(self) -> list[Path]:
        """The drafts, and the articles that are held back: the last saved first."""
        files = [file for file in find_articles(self._root) if file in self._held or says_draft(file)]
        return sorted(files, key=lambda file: (stamp(file) or [0])[-1], reverse=True)

    def prepare(self, path: str) -> str:
        page = unquote(path).removesuffix("index.html").strip("/") + "/"
        if not page.startswith(paths.ARTICLES):
            return key_of((self._version, self._fault))
        file = next((file for file in find_articles(self._root) if paths.article(file.stem) == page), None)
        with self._lock:
            version = key_of((self._version, self._fault, file and stamp(file), self._stamp_pictures()))
            if file and self._shown.get(page) != version:
                for message in self._previewer.write(file):
                    self._say(message)
                self._shown[page] = version
            elif file is None and page in self._shown:
                del self._shown[page]
                shutil.rmtree(self.folder / page)
        return version

    def banner(self) -> str:
        links = [
            f'<a href="/{quote(paths.article(file.stem))}">{escape(file.stem)}</a>' for file in self.unseen_by_readers()
        ]
        said = [f"The site was not built again: {escape(self._fault)}"] if self._fault else []
        said += [f"Not on the site: {' '.join(links)}"] if links else []
        return f'<aside class="ow-serving">{"<br>".join(said)}</aside>' if said else ""

    def warm_up(self) -> None:
        """Draws the figures of the draft that was last saved, so that it opens at once."""
        for file in self.unseen_by_readers()[:1]:
            self.prepare(paths.article(file.stem))

    def keep_building(self) -> None:
        """Builds the site whenever what it is made from has changed and then been still. It never returns."""
        seen, since = self._sources, time.monotonic()
        while True:
            time.sleep(_LOOK_EVERY)
            if (now := self._stamp_sources()) != seen:
                seen, since = now, time.monotonic()
            quiet = _LOOK_EVERY if seen.articles == self._sources.articles else _QUIET
            if seen != self._sources and time.monotonic() - since >= quiet:
                self._sources = seen
                self._rebuild()

    def _rebuild(self) -> None:
        try:
            results, built = self._build()
        except OurworldError as error:
            self._say(str(error))
            self._fault = str(error).splitlines()[0]
            return
        with self._lock:
            self._fault = ""
            self._adopt(results, built)

    def _adopt(self, results: Results, built: Built) -> None:
        # What was saved during the build is still news. The build's own output is not.
        self._sources = self._sources._replace(site=self._stamp_sources().site)
        self._previewer = Previewer(results, built, self.folder)
        self._held = {each.article.file for each in survey(results).placed if each.held}
        self._version = time.time_ns()

    def _stamp_pictures(self) -> str:
        files = sorted((self._root / FOLDER).rglob("*"))
        return key_of([(file, stamp(file)) for file in files if file.suffix.lower() in _PICTURES])

    def _stamp_sources(self) -> _Sources:
        for_readers = [(file, stamp(file)) for file in find_articles(self._root) if not says_draft(file)]
        docs = self._root / "docs"
        ours = [docs / name for name in ("index.md", paths.RESULTS, paths.ARTICLES)]
        entries = sorted([*docs.glob("[!.]*"), *docs.glob(f"{paths.ARTICLES}[!.]*")])
        written = [
            *(self._root / name for name in ("notes", "prompts", "references", SETTINGS_FILE, CONFIG_FILE)),
            *(entry for entry in entries if entry not in ours and not is_generated(entry)),
            *files_named_in(self._root / CONFIG_FILE),
        ]
        stamps = [(path, stamp_all(path)) for path in written if not path.is_relative_to(docs / paths.RESULTS)]
        return _Sources(key_of(for_readers), key_of(stamps), key_of(stamp(self._built_memory)))
