"""An article's text as HTML, with what its calls stand for in their places."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from markupsafe import Markup

from ourworld.site import text
from ourworld.site.articles.calls import CAPTION, FIGURES, PlacedArticle, Use
from ourworld.site.articles.corrections import notes_on
from ourworld.site.articles.files import Article
from ourworld.site.articles.pinning import Placed, Slot
from ourworld.site.articles.syntax import Call, ToDo
from ourworld.site.context import Site
from ourworld.site.outputs import Outputs, key_of
from ourworld.support.errors import OurworldError, faults_at, raise_all

# Private-use characters hold each call's place while the Markdown is read, so no result is ever read as Markdown.
_OPEN, _CLOSE = "\ue000", "\ue001"
_TAG_OR_PLACE = re.compile(f"<p>{_OPEN}(?P<block>\\d+)#{_CLOSE}</p>|<[^>]*>|{_OPEN}(?P<inline>\\d+)#?{_CLOSE}")
_PLACE = re.compile(f"{_OPEN}(\\d+)#?{_CLOSE}")
_NEEDLESS_STOP = re.compile(r"<span hidden>\.</span>(?=[.,;:!?])")
_SUMMARY_LENGTH = 300


@dataclass(frozen=True)
class Body:
    html: Markup
    summary: str
    notes: list[tuple[str, str]]  # on the figures within sentences


def body_of(site: Site, placed: PlacedArticle, memory: Path, *, to_dos: bool = False) -> Body:
    """With `to_dos`, the places that are marked for the columnist's own words are shown.

    What the calls come to is kept in the file `memory`, so that an edit to the prose draws none of them again.
    """
    article, uses = placed.article, iter(placed.uses)
    calls = replace(site, outputs=Outputs(site.outputs.docs, memory, str))
    ui = site.macros("article.html", article.page)
    source, faults, figures = [], [], 0
    fillings: list[Markup] = []
    for piece in article.pieces:
        if isinstance(piece, str):
            source.append(re.sub(f"[{_OPEN}{_CLOSE}]", "", piece))
            continue
        is_block = not isinstance(piece, Call) or piece.name in FIGURES
        if isinstance(piece, ToDo):
            if not to_dos:
                continue
            filling = ui.to_do(piece.text)
        else:
            use = next(uses)
            try:
                shown = _shown(calls, article, use)
            except OurworldError as error:
                faults.append(str(error))
                continue
            figures += is_block
            if is_block:
                notes, caption = notes_on(use.corrections, site.results), dict(piece.named).get(CAPTION)
                filling = ui.placed(figures, shown, caption, use.placed.evidence if shown else None, notes)
            else:
                filling = ui.value(shown, bool(use.corrections))
        holder = f"{_OPEN}{len(fillings)}{'#' if is_block else ''}{_CLOSE}"
        source.append(f"\n\n{holder}\n\n" if is_block else holder)
        fillings.append(Markup(filling).strip())
    calls.outputs.remember()
    for file in calls.outputs.files:
        site.outputs.write(file, (site.outputs.docs / file).read_bytes())  # or it would be swept away
    raise_all(faults, "Mend that, and the article can be built.")

    def fill(found: re.Match[str]) -> str:
        if number := found["block"] or found["inline"]:
            return fillings[int(number)]
        # Within a tag, such as a picture's description, only the words can stand.
        return _PLACE.sub(lambda place: text.escape(fillings[int(place[1])].striptags()), found[0])

    prose = site.prose("".join(source), article.file, article.file.parent, article.page)
    html = Markup(_NEEDLESS_STOP.sub("", _TAG_OR_PLACE.sub(fill, str(prose))))
    inline = [each for use in placed.uses if use.call.name not in FIGURES for each in use.corrections]
    return Body(html, article.about.summary or _opening(html), notes_on(inline, site.results))


def _shown(site: Site, article: Article, use: Use) -> Markup:
    """Empty for what a correction has taken away: that must not stop the correction from going out."""
    call, samples = use.call, [sample for key in use.placed.keys if (sample := site.results.by_key.get(key))]
    arguments = key_of((call.values, [each for each in call.named if each[0] != CAPTION]))
    csv = f"{article.page}{call.name}-{arguments[:8]}.csv"
    try:
        with faults_at(f"{article.file}, line {call.line}"):
            if samples and (shown := site.part(csv, samples, _draw, use.placed, article.page, csv)).strip():
                return Markup(shown)
            raise OurworldError(f"{call.name}() has nothing to show: that was not counted, tested or drawn.")
    except OurworldError:
        if not use.corrections:
            raise
    return Markup()


def _draw(site: Site, placed: Placed, page: str, csv: str) -> str:
    shown = placed.draw(Slot(site, page, csv))
    return shown if isinstance(shown, Markup) else text.escape(shown)


def _opening(body: Markup) -> str:
    from lxml import html

    root = html.fragment_fromstring(body)
    for mark in root.xpath("//sup"):
        mark.drop_tree()
    paragraphs = (each.text_content().strip() for each in root.iterchildren("p") if "ow-to-do" not in each.classes)
    return text.shorten(next(filter(None, paragraphs), ""), _SUMMARY_LENGTH)
