"""Samples and pictures as the page shows them."""

import io
from itertools import pairwise
from typing import Any, Literal
from urllib.parse import quote

from PIL import ImageFilter

from ourworld.archive import Archive, verified_bytes
from ourworld.archive.records import Anchor, Header
from ourworld.domain.codes import Code
from ourworld.domain.doubt import LEAST_RIVAL, chances, could_be
from ourworld.domain.features import MAX_AGE, UNCLEAR, band_name, band_of, is_value
from ourworld.domain.names import MAIN, SampleKey
from ourworld.results.pictures import ROLE, WITHHELD, Picture
from ourworld.results.sample import pictures_of
from ourworld.review.answers import corrections_by_image, picture_stamp, require_sample
from ourworld.site.wording import capital, category_name, feature_name
from ourworld.support.errors import OurworldError
from ourworld.support.images import open_image

Json = dict[str, Any]
Size = Literal["full", "tile", "blurred"]

# A blurred picture is shrunk here, not veiled by the page, so that no slip of styling can show it.
_LONGEST_SIDE = {"full": 1600, "tile": 768, "blurred": 32}
_DECADES = range(0, 80, 10)


class SampleView:
    """One sample as JSON for the page, read afresh from the archive."""

    def __init__(self, archive: Archive, key: SampleKey) -> None:
        require_sample(archive, key)
        self._archive, self._record = archive, archive.record(key)
        # Read before the pictures, so that a decision made in between counts as unseen.
        self._corrections = corrections_by_image(archive, key)
        drawn = (picture for picture in pictures_of(archive, self._record) if picture.image.outcome == "ok")
        self.pictures = {picture.number: picture for picture in drawn}

    def about(self) -> Json:
        header = self._record
        return {
            "key": header.key,
            "coding": header.coding,
            "title": title_of(header),
            "model": header.model_title,
            "prompt": header.prompt,
            "subject": header.question.subject,
            "everyone": header.question.everyone,
            "headline": header.rules.headline,
            "features": [_feature_json(header, feature) for feature in header.features],
        }

    def picture(self, number: int) -> Json:
        header, picture = self._record, self.pictures[number]
        address = quote("/".join(["picture", *header.key, picture.image.sha256 or ""]))
        lost = _lost_people(picture)
        return {
            "number": number,
            "stamp": picture_stamp(header, picture),
            "decisions": [decision_id for decision_id, _ in self._corrections.get(picture.image.sha256, [])],
            "address": address if self._archive.image_file(header.key, picture.image) else None,
            "file": picture.image.source_file,
            "coded": picture.coded,
            "withheld": picture.withheld,
            "screenedByPerson": WITHHELD in picture.checked,
            "flags": picture.flags,
            "words": picture.words,
            "codes": _codes_json(header, picture, None),
            "people": [
                {
                    "number": one.number,
                    "box": one.anchor.box,
                    "role": one.role,
                    "codes": _codes_json(header, picture, one.number),
                }
                for one in picture.people
            ],
            "rivals": [one.number for one in picture.rivals if (one.subject_chance or 0) >= LEAST_RIVAL],
            "collage": picture.collage,
            "lost": [{"box": anchor.box, "codes": codes} for anchor, codes in lost.items()],
            "lostAnswers": _ways_to_place(lost, picture),
        }


def title_of(header: Header) -> str:
    return header.title if header.variant == MAIN else f"{header.title} ({header.variant})"


def _feature_json(header: Header, name: str) -> Json:
    own = header.question.features.get(name)
    categories = header.question.categories(name)
    hints = own.categories if own else {}
    return {
        "name": name,
        "title": feature_name(name, header),
        "ofPerson": header.is_of_person(name),
        "kind": "category" if categories else "age" if name == "age" else "count",
        "wholePerson": name == "body" or own is not None,  # a closer look shows more than the face
        "choices": [
            {
                "value": value,
                "label": capital(value if name == "gender" else category_name(name, value, header)),
                "hint": hints.get(value) if hints.get(value) != value else None,
            }
            for value in categories
        ],
        "bands": _age_bands(header) if name == "age" else [],
    }


def _age_bands(header: Header) -> list[Json]:
    """The reference's age bands, or else decades. Only an error across an edge can change a verdict."""
    reference = header.rules.references.get("age")
    starts = [band[0] for name in reference.shares if (band := band_of(name))] if reference else _DECADES
    bands = [range(*pair) for pair in pairwise([*starts, MAX_AGE + 1])]
    return [{"last": band[-1], "label": capital(category_name("age", band_name(band)))} for band in bands if band]


def _codes_json(header: Header, picture: Picture, person: int | None) -> Json:
    """The codes of one person, or with None those of the whole image."""
    codes, holder = {}, picture.people[person - 1] if person else picture
    for feature in header.features:
        if header.is_of_person(feature) == bool(person):
            code, checked = holder.codes.get(feature, Code()), feature in holder.checked
            # Scoring takes a category that the topic has since dropped as no code at all.
            usable = is_value(code.value, header.question.categories(feature))
            own = [item for item in picture.observations(feature) if item.person == person]
            possible = own[0].could_be(feature) if own else could_be(feature, code)
            codes[feature] = {
                "value": code.value if usable and (checked or code.value != UNCLEAR) else None,
                "checked": checked and usable,
                "confidence": chances(feature, code.probabilities).get(code.value),
                "couldBe": possible if usable and len(possible) > 1 else [],
            }
    return codes


def _lost_people(picture: Picture) -> dict[Anchor, dict[str, str]]:
    """The last corrections to each person whom a new coder did not find."""
    people: dict[Anchor, dict[str, str]] = {}
    for correction in picture.unmatched:
        if correction.who:
            people.setdefault(correction.who, {})[correction.feature] = correction.value
    return people


def _ways_to_place(lost: dict[Anchor, dict[str, str]], picture: Picture) -> dict[str, list[Json]]:
    """The answers that restore, drop or move all the lost corrections, and so take the picture off the queue."""

    def answers(person: int, codes: dict[str, str], anchor: Anchor) -> list[Json]:
        return [{"person": person, "feature": name, "value": value, "box": anchor.box} for name, value in codes.items()]

    ways: dict[str, list[Json]] = {"restore": [], "drop": []}
    for number, (anchor, codes) in enumerate(lost.items(), len(picture.people) + 1):
        ways["restore"] += answers(number, {ROLE: "subject"} | codes, anchor)
        ways["drop"] += answers(number, {ROLE: "nobody"} | codes | {ROLE: "nobody"}, anchor)
        if len(lost) == len(picture.subjects) == 1:
            ways["move"] = answers(picture.subjects[0].number, codes, anchor)
    return ways


def jpeg_of(archive: Archive, key: SampleKey, sha256: str, size: Size) -> bytes:
    """A stored image, resized for the browser."""
    files = (archive.image_file(key, image) for image in archive.record(key).images if image.sha256 == sha256)
    file = next(filter(None, files), None)
    if file is None:
        raise OurworldError(f"{key}: this picture's file is not here. Restore it from a backup.")
    image = open_image(verified_bytes(file, sha256), file)
    image.thumbnail((_LONGEST_SIDE[size],) * 2)
    if size == "blurred":
        image = image.filter(ImageFilter.GaussianBlur(3))
    encoded = io.BytesIO()
    image.save(encoded, "JPEG", quality=92, subsampling=0)
    return encoded.getvalue()
