"""Which of a column's references have grown old, and where newer figures are kept."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from ourworld.column.folder import ColumnFolder
from ourworld.domain.reference import Reference, ReferenceRequest
from ourworld.references.resolving import resolve
from ourworld.support.errors import OurworldError
from ourworld.support.report import joined

MAX_YEARS = 3
# Where the current figures are, by a publisher's name or a part of a stored link. It is for links that lead to one
# edition, to a table that is no longer updated, or to a page that only quotes the publisher.
_CURRENT = {
    "employmentbyoccupationemp04": "https://www.nomisweb.co.uk/datasets/aps218",
    "nomisweb.co.uk/census": "https://www.ons.gov.uk/census",
    "nomisweb.co.uk/output/census": "https://www.ons.gov.uk/census",
    "cpsaat11b": "https://www.bls.gov/cps/cpsaat11b.htm",
    "api.beta.ons.gov.uk": "https://www.ons.gov.uk/census",
    "hosp-epis-stat-mat": "https://digital.nhs.uk/data-and-information/publications/statistical/nhs-maternity-statistics",
    "Nursing and Midwifery Council": "https://www.nmc.org.uk/about-us/reports-and-accounts/registration-statistics/",
    "HESA": "https://www.hesa.ac.uk/data-and-analysis/staff",
    "Department for Education": (
        "https://explore-education-statistics.service.gov.uk/find-statistics/school-workforce-in-england"
    ),
    "FTSE Women Leaders Review": "https://ftsewomenleaders.com/",
    "Parker Review": "https://parkerreview.co.uk/",
    "Jobs and Skills Australia": "https://www.jobsandskills.gov.au/data/occupation-and-industry-profiles",
    "US Bureau of Labor Statistics": "https://www.bls.gov/cps/cpsaat11.htm",
}
_EDITION = re.compile(r"(digital\.nhs\.uk/data-and-information/publications/statistical/[^/]+)/.*")


def old_references(column: ColumnFolder, name: str, today: date) -> Iterator[str]:
    """A sentence for each set of figures, over three years old, that the topic's next sample would use."""
    topic, folder = column.topics[name], column.references_folder
    old: defaultdict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for variant in map(topic.variant, topic.variant_names):
        for feature, request in variant.references.items():
            is_pinned = bool(request.id and ("@" in request.id or request.year))
            reference = resolve(request, feature, topic.features, folder)
            # Figures pinned for pictures of the past are meant to be old.
            if _is_old(reference, today) and not (is_pinned and variant.every == "never"):
                newest = reference
                if is_pinned:
                    with suppress(OurworldError):
                        newest = resolve(ReferenceRequest(id=reference.id), feature, topic.features, folder)
                whose = f"({reference.id or 'your own'}) are for {reference.year}"
                old[whose, _where_to_look(reference, newest)][feature] = None
    for (whose, advice), features in old.items():
        file = column.topic_files[name]
        yield f"{file}: the figures for {joined(features)} {whose}, over {MAX_YEARS} years ago. {advice}"


def _is_old(reference: Reference, today: date) -> bool:
    years = re.findall(r"(?:19|20)\d\d", reference.year or "")
    return bool(years) and not reference.assumed and today.year - int(max(years)) > MAX_YEARS


def _where_to_look(reference: Reference, newest: Reference) -> str:
    stored = (
        f"Those for {newest.year} are stored: unpin the year to use them. " if newest.year != reference.year else ""
    )
    url = reference.url or ""
    is_one_edition = url.endswith((".csv", ".xls", ".xlsx", ".zip")) or (reference.basis or "").startswith("quoted")
    known = (link for part, link in _CURRENT.items() if part in url or part == reference.publisher)
    if current := next(known, "" if is_one_edition else _EDITION.sub(r"\1", url)):
        return f"{stored}Look for the current ones at {current}"
    return f"{stored}Look for newer ones from {reference.publisher or 'their publisher'}. {url}".rstrip()
