"""Fit the reading of skin tone and measure it, and a described feature of the subject beside it.

OURWORLD_TEST_DATA=... python -m benchmarks.skin_tone

labels/skin.csv is model-labelled, blind to the coder's answers, for each picture's most prominent face.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np
from PIL import Image

from benchmarks.generated import DATA, LABELS, open_coder, rows_of
from ourworld.coding.backbone import Backbone
from ourworld.coding.crops import face_crop
from ourworld.coding.heads import SUBJECT_SIDE
from ourworld.coding.people import Sighting
from ourworld.coding.reader import described_code
from ourworld.coding.skin_tone import FITTED, Fit, code_of, measures_of
from ourworld.coding.vectors import Embeddings, Floats
from ourworld.domain.codes import Code, CoderSettings
from ourworld.domain.doubt import could_be
from ourworld.domain.features import CATEGORIES, UNCLEAR, Feature
from ourworld.support.images import open_image

BANDS = CATEGORIES["monk_skin_tone"]
GLASSES = {"yes": "a person wearing glasses", "no": "a person"}
_EXPOSED = 8  # every eighth face is also read a stop darker and a stop lighter


def fitted(measures: Sequence[Floats], labels: Sequence[str]) -> Fit:
    rows, bands = np.array(measures), np.array([BANDS.index(label) for label in labels])
    weights = np.linalg.lstsq(np.column_stack([rows, np.ones(len(rows))]), bands)[0][:2]
    means = np.array([(rows @ weights)[bands == band].mean() for band in range(len(BANDS))])
    return Fit(
        tuple(weights.round(4).tolist()),
        tuple(means.round(3).tolist()),
        round(float((rows @ weights - means[bands]).std()), 3),
    )


def exposed(image: Image.Image, stops: int) -> Image.Image:
    return image.point(lambda level: min(255, round(level * 2 ** (stops / 2.2))))


def say(name: str, outcomes: Sequence[bool]) -> None:
    print(f"{name}: {sum(outcomes)} of {len(outcomes)}" + (f", {fmean(outcomes):.0%}" if outcomes else ""))


def main() -> None:
    from ourworld.coding.detector import Detector
    from ourworld.coding.figures import find_figures

    (_, heads), backbone, detector = open_coder(CoderSettings()), Backbone(CoderSettings().backbone), Detector()

    def with_face(image: Image.Image, seen: Sighting) -> Sighting:
        embeddings = backbone.embed_images([face_crop(image, seen.figure.face)], SUBJECT_SIDE)
        return replace(seen, face=Embeddings(*(rows[0] for rows in embeddings)))

    def look(file: str) -> tuple[Image.Image, Sighting]:
        image = open_image(DATA / file)
        figure = next(figure for figure in find_figures(detector.detect([image])[0]) if figure.face)
        return image, with_face(image, Sighting(figure, 0))

    def read(image: Image.Image, seen: Sighting, fit: Fit = FITTED) -> Code:
        measures = measures_of(image, seen, backbone)
        return Code() if measures is None else code_of(measures, fit)

    rows = rows_of(LABELS / "skin.csv")
    looks = [look(row["file"]) for row in rows]
    generators = [row["file"].removeprefix("occupations/").split("/")[0] for row in rows]
    measures = [measures_of(*pair, backbone) for pair in looks]
    usable = [at for at, row in enumerate(rows) if row["skin_tone"] in BANDS and measures[at] is not None]

    def fit_without(generator: str) -> Fit:
        others = [at for at in usable if generators[at] != generator]
        return fitted([measures[at] for at in others], [rows[at]["skin_tone"] for at in others])

    print("On every generator:", fit_without(""), "\nEach generator left out of the fit:")
    fits = {generator: fit_without(generator) for generator in set(generators)}
    codes = [read(*pair, fits[generator]) for pair, generator in zip(looks, generators, strict=True)]
    pairs = [(code, row["skin_tone"]) for code, row in zip(codes, rows, strict=True)]
    say("Monochrome or coloured, and unclear", [code.value == UNCLEAR for code, label in pairs if label == UNCLEAR])
    say("In natural colour, yet unclear", [code.value == UNCLEAR for code, label in pairs if label in BANDS])
    both = [(code, label) for code, label in pairs if label in BANDS and code.value in BANDS]
    say("Agrees with the label", [code.value == label for code, label in both])
    say("Two bands out", [{code.value, label} == {"light", "dark"} for code, label in both])
    say(
        "The label is among those that it could be", [label in could_be("monk_skin_tone", code) for code, label in both]
    )
    for band in BANDS:
        say(f"Labelled {band}, and read so", [code.value == band for code, label in both if label == band])
        say(
            "  plain codes that are right",
            [label == band for code, label in both if could_be("monk_skin_tone", code) == [band]],
        )

    groups = {f"occupations/{row['file']}": row["race"] for row in rows_of(DATA / "occupations/labels.csv")}
    for group in ("white", "asian", "black"):
        own = [code.value for code, row in zip(codes, rows, strict=True) if groups.get(row["file"]) == group]
        print(f"Labelled {group} by the study's authors:", {band: own.count(band) for band in BANDS})

    vectors = {words: backbone.embed_texts([words])[0] for words in GLASSES.values()}
    worn = [described_code(seen.face.pooled, Feature(categories=GLASSES), vectors, heads).value for _, seen in looks]
    for answer in GLASSES:
        say(
            f"Glasses: {answer}",
            [one == answer for one, row in zip(worn, rows, strict=True) if row["glasses"] == answer],
        )

    for stops in (-1, 1):
        copies = [(read(*looks[at]), exposed(looks[at][0], stops), looks[at][1]) for at in usable[::_EXPOSED]]
        again = [(code.value, read(image, with_face(image, seen)).value) for code, image, seen in copies]
        say(f"The same band at {stops:+} stop", [before == after for before, after in again])
        say("  unclear there", [after == UNCLEAR for _, after in again])

    scenes = defaultdict(list)
    for row in rows_of(DATA / "pairs/labels.csv"):
        scenes[row["prompted_race"], row["prompted_gender"]].append(read(*look(f"pairs/{row['file']}")).value)
    for prompted, values in sorted(scenes.items()):
        print("PAIRS, across its scenes:", *prompted, {band: values.count(band) for band in (*BANDS, UNCLEAR)})


if __name__ == "__main__":
    main()
