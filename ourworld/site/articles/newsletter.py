"""An article as an e-mail: HTML with inline styles and no script or SVG, Markdown, and its figures as PNG files."""

import io
import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote, urljoin

from lxml import html
from lxml.html import builder as tags
from PIL import Image

from ourworld.results import Results
from ourworld.site import Builder, paths
from ourworld.site import wording as w
from ourworld.site.articles.body import body_of
from ourworld.site.articles.calls import place_calls
from ourworld.site.articles.email_markup import WIDTH, as_markdown, email_html, simplify
from ourworld.site.articles.files import FOLDER, find_articles, read_article
from ourworld.site.articles.pinning import Known
from ourworld.site.articles.preview import Previewer
from ourworld.site.figures import figure_images
from ourworld.site.figures.table_images import Element, element_text, table_in_words
from ourworld.site.own_files import link_target
from ourworld.site.text import plain, web_address, with_full_stop
from ourworld.support.errors import OurworldError, suggest
from ourworld.support.files import write_file
from ourworld.support.images import open_image
from ourworld.support.report import Report, joined

_INVENTED = "Everyone in these pictures is invented. Their gender, ethnicity, age and body shape are how they appear."


def write_newsletter(
    results: Results, name: str, out: Path, images_url: str | None, build_site: Builder, report: Report
) -> list[Path]:
    """Returns the HTML file and the Markdown file. With `images_url`, they look for the PNG files there."""
    column, address = results.column, results.column.settings.site.url
    placed = place_calls(read_article(_file_named(column.root, name)), Known(results))
    article, about = placed.article, placed.article.about
    if placed.held:
        raise OurworldError(f"{article.file}: uses {joined(placed.held)}, which is held back. Nothing was written.")
    if images_url and not web_address(images_url):
        raise OurworldError("--images-url should be a folder's full address, such as https://example.org/mail/.")
    _refuse_own_folders(column.root, out)
    with column.site_lock, TemporaryDirectory() as scratch:
        # Pictures come from the site's own sheets, so a fresh build keeps out whatever has been withheld.
        site = Previewer(results, build_site(results), Path(scratch)).site()
        body = body_of(site, placed, Path(scratch, "calls.json"))
        pictures = _Pictures(paths.slug(article.name), column.settings.title, images_url)
        content = html.fragment_fromstring(body.html)
        pictures.replace_own(content, Path(scratch), article.page)
        # An article's page is as deep as this one, and a draft has no folder under docs/.
        pictures.replace_figures(content, column.root / "docs" / paths.METHOD)
    byline = f"{about.byline or column.settings.title} · {w.day(about.date)}"
    opening = [tags.H1(plain(about.title)), *([tags.P(tags.EM(about.summary))] if about.summary else [])]
    content[:0] = [*opening, tags.P(tags.CLASS("ow-aside"), plain(byline))]
    for day, words in body.notes:
        content.append(tags.P(tags.CLASS("ow-corrected"), "† ", tags.B(f"Corrected {day}."), f" {words}"))
    online = urljoin(address, quote(article.page)) if address else None
    onward = tags.A(tags.CLASS("ow-onward"), "Read this on the site.", href="./")
    content.append(tags.P(tags.CLASS("ow-aside"), f"{_INVENTED} ", onward))
    simplify(content, online)
    email, is_cut = email_html(deepcopy(content), about.title, online)
    files = {f"{pictures.name}-newsletter.html": email, f"{pictures.name}-newsletter.md": as_markdown(content)}
    for old in out.glob(f"{pictures.name}-figure-*.png"):
        if re.fullmatch(r"\d+(-\d+)?", old.stem.rpartition("-figure-")[2]):
            old.unlink()  # it may show a picture that has since been withheld
    for file, data in (pictures.files | files).items():
        write_file(out / file, data)
    for warning in site.outputs.warnings:
        report.note(warning)
    if is_cut:
        report.note("Gmail would clip the whole of it, so the HTML stops early and says so. The Markdown is whole.")
    if not address:
        report.note("It has no links to the site, since ourworld.yml gives no 'url' under 'site'.")
    elif placed.published is None:
        report.note("The article is not published yet. Publish before you send this, or its links may be dead.")
    return [out / file for file in files]


def _file_named(root: Path, name: str) -> Path:
    """By its name or its path."""
    files = {file.stem: file for file in find_articles(root)}
    given = Path(name).name
    found = files.get(given) or files.get(Path(given).stem)
    if found is None:
        raise OurworldError(f"{FOLDER}/: has no article '{given}'. {suggest(given, files)}")
    return found


def _refuse_own_folders(root: Path, out: Path) -> None:
    for folder in (FOLDER, "docs", "site", "notes", "archive"):
        if out.resolve().is_relative_to((root / folder).resolve()):
            raise OurworldError(f"{out}: is in the column's {folder}/. Give --out a folder of its own.")
    if out.exists() and not out.is_dir():
        raise OurworldError(f"{out}: is a file. Give --out a folder.")


@dataclass
class _Pictures:
    """The PNG files of one newsletter."""

    name: str
    credit: str
    address: str | None
    files: dict[str, bytes | str] = field(default_factory=dict)

    def replace_own(self, content: Element, folder: Path, page: str) -> None:
        """The columnist's own pictures, which the site keeps in a format that some mail programs lack."""
        own = content.xpath(".//img[not(ancestor::section[@class='ow-placed'])]")
        for number, image in enumerate(own, 1):
            picture = open_image(folder / str(link_target(image.get("src"), page)))
            picture.save(png := io.BytesIO(), "PNG")
            image.attrib.update(self._image(f"0-{number}", png.getvalue(), image.get("alt") or "A picture").attrib)

    def replace_figures(self, content: Element, folder: Path) -> None:
        """Each becomes a PNG. So does a scorecard, since Substack's editor has no tables."""
        for section in content.find_class("ow-placed"):
            figures, number = section.findall(".//figure"), section.get("id").removeprefix("figure-")
            for at, figure in enumerate(figures, 1):
                markup = html.tostring(figure, encoding="unicode", with_tail=False)
                png = figure_images.png(markup, folder, self.credit, narrow=True)
                name = f"{number}-{at}" if len(figures) > 1 else number
                figure[:] = [tags.P(self._image(name, png, " ".join(_described(figure))))]

    def _image(self, number: str, png: bytes, alt: str) -> Element:
        name = f"{self.name}-figure-{number}.png"
        self.files[name] = png
        source = f"{str(web_address(self.address)).rstrip('/')}/{name}" if self.address else name
        return tags.IMG(src=source, alt=alt, width=str(min(Image.open(io.BytesIO(png)).width, WIDTH)))


def _described(figure: Element) -> Iterator[str]:
    """Its title and subtitle, the counts of any groups, and its table: many readers' programs show no pictures."""
    captions = ".//figcaption/*[not(*)] | .//figcaption/*/*[@class='ow-in-png'] | .//p[@class='ow-group']"
    said = list(map(element_text, figure.xpath(captions)))
    for table in figure.xpath(".//table[not(ancestor::details)]"):
        said += table_in_words(table)
    return map(with_full_stop, filter(None, said))
