"""Builds a column's site, and reads its pages."""

from urllib.parse import unquote, urlsplit

from lxml import html

from ourworld.studies import build_with_studies
from tests.harness.columns import results_of


def build(root):
    return build_with_studies(results_of(root))


def parsed(root, page, folder="site"):
    return html.fromstring((root / folder / page / "index.html").read_text(encoding="utf-8"))


def words_in(element):
    return " ".join(element.text_content().split())


def words_on(root, page):
    return words_in(parsed(root, page).find(".//article"))


def broken_links(site):
    """Also any that would leave a sub-path, and anything fetched from another site."""
    pages = {file: html.fromstring(file.read_text(encoding="utf-8")) for file in site.rglob("index.html")}
    assert pages
    broken = []
    for file, page in pages.items():
        sheets = [(grid, "src", grid.get("data-sharp"), 0) for grid in page.xpath("//*[@data-sharp]")]
        for element, attribute, link, _ in [*page.iterlinks(), *sheets]:
            parts = urlsplit(link)
            if parts.scheme or parts.netloc:
                fine = parts.scheme in ("https", "http", "mailto") and attribute == "href"
                fine = fine and (element.tag == "a" or element.get("rel") == "canonical")
            else:
                target = (file.parent / unquote(parts.path)).resolve()
                target = target / "index.html" if target.is_dir() else target
                fine = target.is_file() and target.is_relative_to(site.resolve())
                if fine and parts.fragment:
                    fine = bool(pages[target].xpath("//*[@id=$name]", name=unquote(parts.fragment)))
            if not fine:
                broken.append(f"{file.relative_to(site)}: {link}")
    return sorted(set(broken))


def published_files(root):
    folders = (root / "site", root / "docs")
    return {
        file.relative_to(root).as_posix(): file for folder in folders for file in folder.rglob("*") if file.is_file()
    }


def mentions(root, text):
    return [name for name, file in published_files(root).items() if text in name or text.encode() in file.read_bytes()]
