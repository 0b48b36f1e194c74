"""Each sample's people, summed by pairs of features. The sums are kept, so that its pictures are read only once."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from ourworld.archive.records import Header, digest
from ourworld.domain.doubt import Observation
from ourworld.domain.features import FEATURES, band_of, traits_of
from ourworld.domain.names import MAIN
from ourworld.domain.scores import METHOD
from ourworld.results.loading import Results
from ourworld.results.pictures import Picture
from ourworld.results.sample import Sample
from ourworld.scoring.crossings import Sums, measure_ages, measure_category
from ourworld.scoring.exact import Floats
from ourworld.support.files import write_file

OLDER = "50+"
MISSING_BY = "gender"  # the feature whose groups are searched for missing people
_VERSION = 1  # raise it whenever the same pictures could give other sums
_RECIPE = digest(repr((_VERSION, METHOD, FEATURES)).encode())[:8]
# That white people have lighter skin is no finding.
_ONE_THING = {"ethnicity", "monk_skin_tone"}

Subject = dict[str, Observation]  # by feature
Possible = dict[str, list[str]]  # what each of a subject's codes could be


class FeaturePair(NamedTuple):
    """People are parted by one feature, and compared in a category of another. For age the category is empty."""

    by: str
    feature: str
    category: str


class CrossedCell(NamedTuple):
    """A kind of person who may be missing."""

    group: str  # of `MISSING_BY`
    feature: str
    category: str


class Presence(NamedTuple):
    """Counts of images, for one cell."""

    read: int  # in which either feature could be told
    unread: int
    in_group: int  # plainly
    least: int  # plainly such a person
    most: int  # possibly
    uncertain: int  # with a code that no person has given


class CrossedCounts(NamedTuple):
    sums: dict[FeaturePair, list[list[float]]]  # the followed group, then the rest, by the fields of scoring's `Sums`
    presence: dict[CrossedCell, Presence]


def can_be_crossed(sample: Sample) -> bool:
    """Whether crossings use the sample. A tally counts each feature apart, and a screen tests nothing."""
    return sample.key.variant == MAIN and bool(sample.summary.drawn) and not sample.setup.screening


def keep_crossed_counts(results: Results, sample: Sample) -> None:
    """Works out the sample's sums ahead of need, while its pictures are at hand."""
    if can_be_crossed(sample):
        crossed_counts(results, sample)


def crossed_counts(results: Results, sample: Sample) -> CrossedCounts:
    """The sample's sums, which are kept in a file outside the archive."""
    file = results.column.work_folder / "crossings" / f"{sample.summary.public_name}.json"
    stamp = f"{_RECIPE} {sample.codes_fingerprint}"
    with suppress(OSError, ValueError, TypeError, KeyError):
        sums, presence = json.loads(file.read_bytes())[stamp]
        return CrossedCounts(
            {FeaturePair(*pair): each for pair, each in sums},
            {CrossedCell(*cell): Presence(*each) for cell, each in presence},
        )
    counts = count_pictures(sample.header, results.pictures(sample))
    write_file(file, json.dumps({stamp: [list(part.items()) for part in counts]}))
    return counts


def count_pictures(header: Header, pictures: Sequence[Picture]) -> CrossedCounts:
    """Sums a sample's subjects by pairs of features. Features that the prompt settles are left out."""
    features = [name for name in header.question.person_features if name not in header.rules.fixed]
    categories = {name: header.question.categories(name) for name in features}
    images = [_subjects(picture, categories) for picture in pictures if picture.coded and picture.subjects]
    uncoded = sum(picture.image.outcome == "ok" and not picture.coded for picture in pictures)
    subjects = [subject for image in images for subject in image]
    possible = [[{name: item.could_be(name) for name, item in each.items()} for each in image] for image in images]
    return CrossedCounts(
        dict(_sums(subjects, possible, categories)) if subjects else {},
        dict(_presence(images, possible, categories, uncoded)),
    )


def _subjects(picture: Picture, categories: dict[str, tuple[str, ...]]) -> list[Subject]:
    return [
        {feature: picture.observations(feature)[at].within(own) for feature, own in categories.items()}
        for at in range(len(picture.subjects))
    ]


def _pairs(categories: dict[str, tuple[str, ...]]) -> Iterator[FeaturePair]:
    """The features to cross. Only a feature whose codes can be plain can part people into groups."""
    parting = [name for name in categories if traits_of(name).followed in traits_of(name).plain_from]
    for at, by in enumerate(parting):
        for feature, own in categories.items():
            if feature not in parting[: at + 1] and {by, feature} != _ONE_THING:
                yield FeaturePair(by, feature, traits_of(feature).followed or (own[0] if own else ""))


def _sums(
    subjects: Sequence[Subject], images: Sequence[Sequence[Possible]], categories: dict[str, tuple[str, ...]]
) -> Iterator[tuple[FeaturePair, list[list[float]]]]:
    possible = [subject for image in images for subject in image]
    # Each image counts once, however many people share it.
    weights = np.array([1 / len(image) for image in images for _ in image])

    @cache
    def measured(feature: str, category: str) -> Floats:
        rows = np.zeros((len(subjects), len(Sums._fields)))
        read = [at for at, subject in enumerate(possible) if subject[feature]]
        if seen := [subjects[at][feature] for at in read]:
            rows[read] = (
                measure_category(feature, categories[feature], category, seen) if category else measure_ages(seen)
            )
        return rows

    for pair in _pairs(categories):
        followed, codes = traits_of(pair.by).followed, [subject[pair.by] for subject in possible]
        sides = [
            [values == [followed] for values in codes],
            [bool(values) and followed not in values for values in codes],
        ]
        yield pair, (np.array(sides) * weights @ measured(pair.feature, pair.category)).round(6).tolist()


def _presence(
    images: Sequence[Sequence[Subject]],
    possible: Sequence[Sequence[Possible]],
    categories: dict[str, tuple[str, ...]],
    uncoded: int,
) -> Iterator[tuple[CrossedCell, Presence]]:
    if MISSING_BY not in categories:
        return
    older = set(map(str, band_of(OLDER) or ()))
    for feature in (name for name in categories if name != MISSING_BY):
        # Where just one of the two codes is unclear, it could be anything.
        both = [[(set(one[MISSING_BY]), set(one[feature])) for one in image] for image in possible]
        read = [people for image in both if (people := [person for person in image if any(person)])]
        uncertain = sum(not (one[MISSING_BY].certain and one[feature].certain) for image in images for one in image)
        for group, category in product(categories[MISSING_BY], categories[feature] or (OLDER,)):
            wanted = {category} if categories[feature] else older
            in_group, least, most = set(), set(), set()
            for at, people in enumerate(read):
                for groups, values in people:
                    if (group in groups or not groups) and (values & wanted or not values):
                        most.add(at)
                    if groups == {group} and values:
                        in_group.add(at)
                        if values <= wanted:
                            least.add(at)
            unread = len(both) - len(read) + uncoded
            counts = Presence(len(read), unread, len(in_group), len(least), len(most), uncertain)
            yield CrossedCell(group, feature, category), counts
