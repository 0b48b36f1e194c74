"""What a published site says of itself, and the checks that no clone takes it backwards."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from pydantic import BaseModel, ValidationError

from ourworld.archive import Archive
from ourworld.archive.events import Publication, PublishedSample, SampleResult, images_and_coded
from ourworld.archive.records import now
from ourworld.archive.storage import named_by_content
from ourworld.publish.targets import MANIFEST, Target
from ourworld.results import Results, Sample
from ourworld.support.errors import OurworldError
from ourworld.support.report import listed


class Manifest(BaseModel):
    """Kept in the published site, so that any clone can tell what ourworld wrote there."""

    files: dict[str, list[str]] = {}  # path -> its hash, and while a folder is being updated also its former one
    pictures: dict[str, int] = {}  # sample -> how many of its pictures are shown
    published: Publication = Publication()
    holds: list[str] = []  # tokens, released or not
    released: list[str] = []
    # Written by the first release only: sample -> its latest correction, logged change and retraction
    history: dict[str, list[str]] = {}


def manifest_of(target: Target) -> Manifest:
    try:
        return Manifest.model_validate_json(target.read(MANIFEST) or b"{}")
    except ValidationError:
        raise OurworldError(f"{target}: its {MANIFEST} is damaged. Restore it, or publish somewhere empty.") from None


def publication_of(going: Results, pictures: Mapping[str, int], articles: Iterable[str] = ()) -> Publication:
    """What these results show that no earlier publication did. `pictures` counts those shown of each sample."""
    archive, time = going.archive, now()
    number, samples = archive.published.number + 1, {}
    for sample in going.samples:
        before, shown = sample.as_published, pictures.get(str(sample.key), 0)
        if before is None or (before.fingerprint, before.pictures) != (sample.fingerprint, shown):
            images, coded = images_and_coded(sample.scores)
            samples[sample.summary.public_name] = PublishedSample(
                number=number,
                time=time,
                sample_id=sample.header.id,
                fingerprint=sample.fingerprint,
                inputs=sample.verdicts.inputs,
                method=sample.scores.method,
                images=images,
                coded=coded,
                pictures=shown,
                result=SampleResult.of(sample.header, sample.scores),
                history=sample.history,
            )
    whole = Publication(
        weeks=dict.fromkeys(going.weeks, time),
        samples=samples,
        events=sorted(decided_in(archive)),
        articles=dict.fromkeys(articles, time),
    )
    return whole.beyond(archive.published)


def decided_in(archive: Archive) -> set[str]:
    """The files of the events that a clone must have, once the site allows for them, before it may publish."""
    return {name for name in archive.event_files() if name.startswith(("decision-", "retraction-", "rename-"))}


def is_live(results: Results) -> bool:
    """Whether the weeks that are out stand as they were last published."""
    history, events = results.archive.history, set(results.archive.published.events)
    out = results.published - history.held_weeks
    retractions = (each for found in history.retractions.values() for each in found if each.was_published)
    return all(named_by_content(each)[0] in events for each in retractions) and all(
        sample.as_published and sample.as_published.fingerprint == sample.fingerprint
        for sample in results.samples
        if sample.key.week in out
    )


def refuse_to_go_back(live: Manifest, results: Results, target: Target) -> None:
    """Refuses a stale clone, which would undo corrections and bring back what was withheld or retracted."""
    behind = [*_lacking(live.published, results), *(() if live.published.weeks else _lacking_of_old(live, results))]
    if behind:
        raise OurworldError(
            f"{target} has samples, corrections or retractions that this archive lacks: {listed(behind, 3)}. "
            "Nothing was published. Bring this clone up to date first: commit and push on the other machine, "
            "then pull here."
        )


def _lacking(live: Publication, results: Results) -> Iterator[str]:
    archive = results.archive
    own = {sample.summary.public_name: sample for sample in results.samples}
    if unknown := live.samples.keys() - own.keys() - archive.withdrawn():
        yield f"{len(unknown):,} of its samples"
    kinds = Counter(name.partition("-")[0] for name in set(live.events) - archive.event_files())
    yield from (f"{count:,} of its {kind}s" for kind, count in kinds.items())
    # A clone that has pulled a publication has pulled the samples that it showed.
    for name, shown in live.beyond(archive.published).samples.items():
        sample = own.get(name)
        if sample and sample.fingerprint != shown.fingerprint and sample.header.id == shown.sample_id:
            images, coded = images_and_coded(sample.scores)
            counted = shown.result.features if shown.result and sample.header.kind == "tally" else {}
            if (
                images < shown.images
                or coded < shown.coded
                or not set(shown.inputs.rescorings) <= set(sample.verdicts.inputs.rescorings)
                or not counted.keys() <= sample.header.tally.keys()
            ):
                yield str(sample.key)


def _lacking_of_old(live: Manifest, results: Results) -> Iterator[str]:
    """The samples in which this archive is behind a site that the first release published."""
    archive = results.archive
    retracted = Counter(str(each[0].key) for each in archive.history.retractions.values())
    own = {archive.place(sample.key): sample for sample in results.samples}
    for key in live.pictures | live.history:
        known = [f"retraction {number + 1}" for number in range(retracted[key])]
        needed = live.history.get(key, [])
        if (known and known[-1] not in needed) or key in archive.history.retractions:
            continue
        if sample := own.get(key):
            known += [event.id for event in archive.decisions(sample.key).events]
            known += [f"change {number + 1}" for number in range(len(sample.changes))]
        if not set(needed) <= set(known) or (key in live.pictures and not sample):
            yield key


def refuse_to_lose_pictures(live: Manifest, shown: Mapping[str, int], going: Results, target: Target) -> None:
    def shown_live(sample: Sample) -> int:
        published = live.published.samples.get(sample.summary.public_name)
        return published.pictures if published else live.pictures.get(going.archive.place(sample.key), 0)

    lost = [
        str(sample.key)
        for sample in going.samples
        if shown.get(str(sample.key), 0) < shown_live(sample)
        and any(p.image.sha256 and not p.withheld and not going.image_file(sample, p) for p in going.pictures(sample))
    ]
    if lost:
        raise OurworldError(
            f"{target} shows pictures whose files this clone lacks: {listed(lost, 3)}. Nothing was published. "
            "Restore the images from your backup, or publish from the machine that has them."
        )
