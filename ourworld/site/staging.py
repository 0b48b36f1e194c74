"""From docs/ to site/. What has changed is made in a staging folder, and moved in only once all of it is ready."""

import filecmp
import json
import re
import shutil
from collections.abc import Collection, Mapping
from contextlib import nullcontext
from functools import partial
from importlib.metadata import version
from pathlib import Path

from more_itertools import chunked

from ourworld.column.folder import ColumnFolder
from ourworld.site import paths, workers
from ourworld.site.config import CONFIG_FILE, INHERITED, files_named_in
from ourworld.site.outputs import (
    MARK,
    Outputs,
    Stamp,
    files_under,
    key_of,
    program_version,
    recall,
    remove,
    stamp,
    stamp_all,
)
from ourworld.site.own_files import keep_what_is_used
from ourworld.support.errors import OurworldError
from ourworld.support.files import link_or_copy, write_file

MEMORY = "site-built.json"  # in the work folder
_SEARCH = "search/search_index.json"
_BATCH = 150  # MkDocs holds every page in memory until it has finished


def update_site(column: ColumnFolder, outputs: Outputs) -> tuple[int, list[str]]:
    """Returns the site's size in bytes and MkDocs' warnings. Until all is staged, the last site stays whole."""
    site, memory = column.root / "site", column.work_folder / MEMORY
    staging = column.work_folder / "site-next"  # on the same disk as the site, so that moving a file is a rename
    if site.is_symlink():
        site.unlink()  # whatever it leads to is not ours to clear
    own = [file for file in files_under(outputs.docs, follow_links=True) if file not in outputs.files]
    last, found, frame = recall(memory), _stamps(site), _frame(column, outputs, own)
    whole = key_of((frame, sorted(outputs.files.items())))
    if last.get("whole") == whole and last["site"] == key_of(sorted(found.items())):
        return last["size"], last["warnings"]

    pages = [file for file in outputs.files if file.endswith(".md")]
    served = [file for file in outputs.files if not (file.endswith((".md", MARK)) or file.startswith(paths.THEME))]
    states = _page_states(pages, outputs, found)
    reusable = last["pages"] if last.get("frame") == frame else {}
    unchanged = {file for file in pages if reusable.get(file) == states[file]}
    shutil.rmtree(staging, ignore_errors=True)
    try:
        warnings = _render(column, staging, outputs.files, [file for file in pages if file not in unchanged])
        # A page that mkdocs.yml excludes has no HTML.
        staying = found.keys() & map(paths.html_of, unchanged) | {f for f in served if found.get(f) == outputs.files[f]}
        _complete_search(staging, site, staying)
        for file in set(served) - staying:
            link_or_copy(outputs.docs / file, staging / file)
        if copied := {file for file in own if (staging / file).is_file()}:
            for file in staying:
                if not file.startswith(paths.RESULTS) and not (staging / file).exists():
                    link_or_copy(site / file, staging / file)
            read = [f for f in files_under(staging) if f.endswith(".html") and not f.startswith(paths.RESULTS)]
            keep_what_is_used(staging, copied, read, outputs.links, column.settings.site.url or "")
        try:
            found = _move_in(staging, site, found, staying)
        except OSError as error:
            raise OurworldError(
                f"{error.filename2 or error.filename}: cannot be replaced ({error.strerror}), "
                f"so {site}/ is only partly up to date. Mend that and build again."
            ) from None
    finally:
        shutil.rmtree(staging, ignore_errors=True)

    size = sum(each[0] for each in found.values() if each)
    built = {"whole": whole, "frame": frame, "site": key_of(sorted(found.items())), "size": size, "warnings": warnings}
    write_file(memory, json.dumps(built | {"pages": _page_states(pages, outputs, found)}))
    return size, warnings


def _frame(column: ColumnFolder, outputs: Outputs, own: Collection[str]) -> str:
    """Stands for everything but a page's own text that shapes its HTML."""
    return key_of(
        (
            program_version(),
            (column.root / CONFIG_FILE).read_bytes(),
            [stamp_all(path) for path in files_named_in(column.root / CONFIG_FILE)],
            _titles_in_menu(column, outputs),
            sorted((file, stamp(outputs.docs / file)) for file in own),
            sorted(item for item in outputs.files.items() if item[0].startswith(paths.THEME)),
            [version(package) for package in ("mkdocs", "mkdocs-material", "markdown")],
        )
    )


def _titles_in_menu(column: ColumnFolder, outputs: Outputs) -> list[list[bytes]]:
    """Of the generated pages that the settings name, since every page's menu may show them."""
    settings = (column.root / CONFIG_FILE).read_bytes() + (outputs.docs / INHERITED).read_bytes()
    named = outputs.files.keys() & {name.decode() for name in re.findall(rb"\w[\w./-]*\.md", settings)}
    return [re.findall(rb"(?m)^title: .*", (outputs.docs / file).read_bytes()) for file in sorted(named)]


def _stamps(site: Path) -> dict[str, Stamp | None]:
    return {file: stamp(f"{site}/{file}") for file in files_under(site)}


def _page_states(pages: Collection[str], outputs: Outputs, found: Mapping[str, Stamp | None]) -> dict[str, object]:
    """The stamps of each page's Markdown and HTML, and of the search index if that holds its words."""
    return {
        file: [
            outputs.files[file],
            found.get(paths.html_of(file)),
            None if paths.is_archived(file) else found.get(_SEARCH),
        ]
        for file in pages
    }


def _render(column: ColumnFolder, staging: Path, generated: Collection[str], due: list[str]) -> list[str]:
    """Renders the pages that are due, the theme and people's own pages. Returns MkDocs' warnings."""
    from ourworld.site.rendering import render_pages, render_site

    *batches, last = list(chunked(filter(paths.is_archived, due), _BATCH)) or [[]]
    render_batch = partial(render_pages, column.root, staging, set(generated))
    with workers.workers() if len(batches) > 1 else nullcontext() as pool:
        rendered = pool.map(render_batch, batches) if pool else map(render_batch, batches)
        warnings = render_site(column.root, staging, generated, {*last, *filter(paths.is_searched, due)})
        return list(dict.fromkeys([*warnings, *(warning for each in rendered for warning in each)]))


def _complete_search(staging: Path, site: Path, staying: Collection[str]) -> None:
    """Gives the new search index the entries of the pages that were not rendered again."""
    if not (index := recall(staging / _SEARCH)):
        return

    def page_of(entry: dict[str, str]) -> str:
        return entry["location"].partition("#")[0]

    new = set(map(page_of, index["docs"]))
    old = [each for each in recall(site / _SEARCH).get("docs", []) if f"{page_of(each)}index.html" in staying]
    entries = [*index["docs"], *(each for each in old if page_of(each) not in new)]
    index["docs"] = sorted(entries, key=lambda entry: page_of(entry).split("/"))
    write_file(staging / _SEARCH, json.dumps(index, separators=(",", ":")))


def _move_in(
    staging: Path, site: Path, found: Mapping[str, Stamp | None], staying: set[str]
) -> dict[str, Stamp | None]:
    """Leaves the site with just the staged files and those that are staying, and returns their stamps."""
    staged = _stamps(staging)
    if not site.exists():
        staging.rename(site)
        return staged
    for file in found.keys() - staying - staged.keys():
        remove(site / file)
    now = {file: found[file] for file in staying}
    # Pages come last, so that what they show is there before them.
    for file in sorted(staged, key=lambda file: file.endswith(".html")):
        # What came out the same keeps its date, so caches and mirrors need not fetch it again.
        if file in found and filecmp.cmp(site / file, staging / file, shallow=False):
            now[file] = found[file]
        else:
            (site / file).parent.mkdir(parents=True, exist_ok=True)
            (staging / file).replace(site / file)
            now[file] = staged[file]
    return now
