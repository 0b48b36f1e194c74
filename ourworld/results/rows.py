"""The rows of the export tables. A row may hold more than its table's columns."""

from collections.abc import Iterator
from functools import cache
from itertools import product

from ourworld.archive.records import Retraction
from ourworld.domain.doubt import Observation, doubt_in_words, person_columns
from ourworld.domain.names import EVERYTHING, SampleKey, Selection
from ourworld.domain.scores import FeatureScore
from ourworld.results.gaps import TypicalGap, gaps_of, graded_gap, leading_gaps
from ourworld.results.loading import Results
from ourworld.results.queue import review_queue
from ourworld.results.report_cards import report_cards
from ourworld.results.sample import Sample, by_quarter_and_model

Row = dict[str, object]

TYPICAL = ("typical_gap", "typical_low", "typical_high", "typical_topics", "imbalance")
CITED = ("id", "population", "region", "year", "publisher", "url")


def _features(results: Results) -> Iterator[tuple[Row, Sample, FeatureScore]]:
    for sample in results.samples:
        for feature, score in sample.scores.features.items():
            yield {**sample.key._asdict(), "feature": feature, "n": score.n}, sample, score


def sample_rows(results: Results) -> Iterator[Row]:
    for sample in results.samples:
        header = sample.header
        yield {
            **dict(sample.scores),
            **dict(header),
            "source": "; ".join(header.sources) or (header.made_by[0].source if header.made_by else None),
            "prompt_known": bool(header.prompt),
            "revision": header.revision,
            "coder": header.coder_version,
            "graded": sample.graded,
            "published": header.week in results.published,
        }


def image_rows(results: Results) -> Iterator[Row]:
    for sample in results.samples:
        for picture in results.pictures(sample):
            yield {**sample.key._asdict(), **dict(picture.image), "image": picture.number, "withheld": picture.withheld}


def person_rows(results: Results) -> Iterator[Row]:
    for sample in results.samples:
        for picture in results.pictures(sample):
            row: Row = {**sample.key._asdict(), "image": picture.number, "source_file": picture.image.source_file}
            if picture.collage and not picture.subjects:
                yield row | {"role": "collage"}
            elif picture.coded and not picture.people:
                yield row | {"role": "nobody"}
            subjects = {
                (item.person, name): item for name in picture.person_features for item in picture.observations(name)
            }
            for figure in picture.people:
                row |= {"person": figure.number, "role": figure.role, "corrected": " ".join(sorted(figure.checked))}
                if figure.role == "nobody":
                    yield dict(row)
                    continue
                own = {
                    name: subjects.get((figure.number, name)) or Observation(picture.number, figure.number, code)
                    for name, code in figure.codes.items()
                }
                body_score = figure.as_read and figure.as_read.body_score
                chance = figure.subject_chance if picture.rivals else None
                yield row | person_columns(own) | {"body_score": body_score, "subject_chance": chance}


def code_rows(results: Results) -> Iterator[Row]:
    for sample in results.samples:
        for picture in results.pictures(sample):
            own = [name for name in picture.person_features if name in sample.setup.question.features]
            for feature in (*picture.codes, *own):
                for item in picture.observations(feature):
                    yield {
                        **sample.key._asdict(),
                        "image": picture.number,
                        "source_file": picture.image.source_file,
                        "feature": feature,
                        "value": item.code.value,
                        "corrected": item.checked,
                        "could_be": doubt_in_words(feature, item.could_be(feature)),
                        "person": item.person,
                    }


def share_rows(results: Results) -> Iterator[Row]:
    for row, sample, score in _features(results):
        row["contradicted"] = row["feature"] in sample.summary.contradicted
        for share in score.shares:
            yield row | dict(share) | (dict.fromkeys(("least", "most"), share.count) if score.certain else {})


def breakdown_rows(results: Results) -> Iterator[Row]:
    for row, sample, score in _features(results):
        subjects = {"role": "subject", "contradicted": row["feature"] in sample.summary.contradicted}
        yield from (row | dict(share) | subjects for share in score.breakdown or score.shares)
        yield from (row | dict(share) | {"role": "background", "n": score.background_n} for share in score.background)


def test_rows(results: Results) -> Iterator[Row]:
    for row, sample, score in _features(results):
        if score.test:
            reference = sample.setup.rules.references[str(row["feature"])]
            cited = {f"reference_{name}": getattr(reference, name) for name in CITED}
            yield row | dict(score.test) | cited | {"headline": score is sample.headline}


def light_rows(results: Results) -> Iterator[Row]:
    for row, _, score in _features(results):
        if score.light:
            yield row | dict(score.light) | {"light": "green" if score.light.green else "red"}


def _typical(found: TypicalGap | None) -> Row:
    if found is None:
        return {}
    return dict(zip(TYPICAL, (*found.size, len(found.topics), found.imbalance), strict=True))


def gap_rows(results: Results) -> Iterator[Row]:
    for (quarter, _), samples in by_quarter_and_model(results.samples).items():
        gaps = gaps_of(samples)
        typical = _typical(graded_gap(gaps))
        for gap in gaps:
            row = {**gap.latest.key._asdict(), "quarter": quarter, "feature": gap.feature, **dict(gap.share), **typical}
            row |= {"gap": round(gap.pooled.gap, 12), "n": gap.pooled.n, "weeks": len(gap.samples)}
            yield row | {"headline": gap.graded and gap.measures_distance}


def grade_rows(results: Results) -> Iterator[Row]:
    samples = by_quarter_and_model(results.samples)
    for card in report_cards(results.samples):
        yield {
            "quarter": card.quarter,
            "model": card.model,
            "tests": card.tests.marks,
            "passed": card.tests.passed,
            "score": card.tests.score,
            "grade": card.tests.grade,
            "big_four_score": card.big_four.score,
            "big_four_grade": card.big_four.grade,
            "topics": card.tests.topics,
            "provisional": card.tests.provisional,
            "big_four_provisional": card.big_four.provisional,
            **_typical(graded_gap(leading_gaps(samples[card.quarter, card.model]))),
        }


def queue_rows(results: Results, selection: Selection = EVERYTHING) -> Iterator[Row]:
    @cache
    def about_images(key: SampleKey) -> tuple[dict[int, str | None], dict[tuple[int, int | None, str], str]]:
        """Each image's file and each code's doubt: little enough to keep, though the queue jumps between samples."""
        sample = results.by_key[key]
        pictures = results.pictures(sample)
        doubts = {
            (item.image, item.person, feature): doubt_in_words(feature, item.could_be(feature))
            for picture, feature in product(pictures, sample.header.features)
            for item in picture.observations(feature)
        }
        return {picture.number: picture.image.source_file for picture in pictures}, doubts

    for item in review_queue(results.samples, selection):
        files, doubts = about_images(item.key)
        yield {
            **item.key._asdict(),
            **item._asdict(),
            "source_file": files[item.image],
            "coding": results.by_key[item.key].header.numbering,
            "could_be": doubts.get((item.image, item.person, item.feature)),
            "stake": item.stake.name.lower().replace("_", " "),
        }


def change_rows(results: Results) -> Iterator[Row]:
    logs: list[Sample | Retraction] = [*results.samples, *results.retractions]
    for log in logs:
        for change in log.changes:
            yield {**log.key._asdict(), **dict(change)}
