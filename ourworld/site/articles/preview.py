"""Articles as the columnist sees them while she writes, drafts included.

They are written to a folder of their own, never to docs/ or site/, so that no way of publishing can pick one up.
"""

from functools import partial
from html import escape
from pathlib import Path

from ourworld.results import Results
from ourworld.site import paths
from ourworld.site.articles.calls import place_calls
from ourworld.site.articles.files import read_article
from ourworld.site.articles.pages import write_article
from ourworld.site.articles.pinning import Known
from ourworld.site.build import Built
from ourworld.site.context import Site
from ourworld.site.notes import source_state
from ourworld.site.outputs import Outputs
from ourworld.site.own_files import link_target
from ourworld.support.errors import OurworldError
from ourworld.support.files import write_file
from ourworld.support.report import joined

_FRAME = paths.METHOD  # a page that every site has, as deep as an article's


class Previewer:
    def __init__(self, results: Results, built: Built, folder: Path) -> None:
        self.results, self.built, self.folder, self.known = results, built, folder, Known(results)

    def site(self) -> Site:
        """One that writes into the folder."""
        state = partial(source_state, self.results.column.root, {})
        return Site(self.results, Outputs(self.folder, None, state), self.built.sheets, {})

    def write(self, file: Path) -> list[str]:
        """Writes the article's page, or one that shows its faults. Returns those, or any warnings."""
        import markdown
        from mkdocs.utils.meta import get_data

        page, site = paths.article(file.stem), self.site()
        try:
            placed = place_calls(read_article(file), self.known)
            banner = ""
            if placed.article.about.draft:
                banner = "A draft, which only you can see. To publish it, delete its line ‘draft: true’."
            elif placed.held:
                banner = f"Only you can see this while {joined(placed.held)} is held back."
            title = write_article(site, placed, self.folder / page / "calls.json", banner, is_preview=True).title
            content = markdown.markdown(get_data((self.folder / page / "index.md").read_text("utf-8"))[0])
            messages = site.outputs.warnings
        except OurworldError as error:
            messages = str(error).splitlines()
            title, content = file.name, f"<h1>{escape(file.name)} cannot be shown</h1>"
        notices = "".join(f'<p class="ow-to-do" role="alert">{escape(each)}</p>' for each in messages)
        write_file(self.folder / page / "index.html", self._framed(title, notices + content))
        return messages

    def _framed(self, title: str, content: str) -> str:
        """In the theme of a page that is already built, since MkDocs takes seconds to start."""
        from lxml import html

        def relink(link: str) -> str:
            target = link_target(link, _FRAME)
            return link if target is None else f"/{target}{'/' if target and link.endswith('/') else ''}"

        frame = html.document_fromstring((self.built.folder / _FRAME / "index.html").read_text("utf-8"))
        for article in frame.find_class("md-content__inner"):
            article[:], article.text = [], "\ue000"
        for stale in frame.xpath("//*[@data-md-component='header-topic' or @data-md-component='toc']/*"):
            stale.drop_tree()
        for tab in frame.find_class("md-tabs__item--active"):
            tab.classes.discard("md-tabs__item--active")
        for element in frame.iter("title"):
            element.text = title
        frame.rewrite_links(relink, resolve_base_href=False)
        return "<!doctype html>" + str(html.tostring(frame, encoding="unicode")).replace("\ue000", content)
