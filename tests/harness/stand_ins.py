"""Quick stand-ins for the slow parts: the coder and the pages."""

import io
import shutil

from ourworld.domain.codes import Reading
from ourworld.results.tables import TABLES
from ourworld.site import paths
from ourworld.site.build import Built
from ourworld.support.csvout import write_csv
from ourworld.support.files import write_file
from tests.harness.people import certain_person
from tests.harness.pictures import colour_of


def gender_of(colour):
    return "woman" if colour % 2 else "man"


def read_colours(_coder, images, _question):
    """In place of `Coder.read`: each numbered picture shows one person."""
    return (Reading(people=[certain_person(gender_of(colour_of(file.read_bytes())))]) for file in images)


def build_quickly(results):
    """The real site's pictures, two of its tables and the reasons on its corrections page, at their real addresses."""
    site, shown = results.column.root / "site", {}
    with results.column.site_lock:
        shutil.rmtree(site, ignore_errors=True)
        for sample in results.samples:
            files = {p.number: results.image_file(sample, p) for p in results.pictures(sample) if not p.withheld}
            files = {number: file for number, file in files.items() if file}
            shown[str(sample.key)] = len(files)
            for number, file in files.items():
                write_file(site / paths.pictures(sample.key) / f"{number:02}.webp", file.read_bytes())
        for name in ("tests", "changes"):
            write_csv(text := io.StringIO(), TABLES[name].columns, TABLES[name].rows(results))
            write_file(site / paths.DATA / f"{name}.csv", text.getvalue())
        reasons = [change.reason for sample in results.samples for change in sample.changes]
        reasons += [each.reason for each in results.retractions if each.was_published]
        write_file(site / "index.html", "The front page")
        write_file(site / paths.CORRECTIONS / "index.html", "\n".join(reasons))
    return Built(site, 0, shown, 0, [])


def stand_in(monkeypatch, pages=True):
    """Puts the stand-ins in place, and gives git an author."""
    monkeypatch.setattr("ourworld.coding.Coder.read", read_colours)
    monkeypatch.setattr("ourworld.coding.Coder.close", lambda _: None)
    if pages:
        monkeypatch.setattr("ourworld.studies.build_with_studies", build_quickly)
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "A test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.org")
