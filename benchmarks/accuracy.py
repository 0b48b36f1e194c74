"""Measure the default coder, and the counts and verdicts that rest on it. Stores the figures that ship.

OURWORLD_TEST_DATA=... python -m benchmarks.accuracy [--samples 200]

Every generated picture is read with its own generator left out of the fit.
"""

import argparse
import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import fmean

from PIL import Image
from pydantic import TypeAdapter
from scipy.stats import spearmanr

from benchmarks import generated, verdicts
from benchmarks.generated import DATA, THEIR_ASIAN, rows_of
from ourworld.coding import measured
from ourworld.coding.labels import ASIAN, Labelled
from ourworld.coding.loose_pictures import read_all
from ourworld.coding.measured import Measured
from ourworld.coding.phrases import photo_of
from ourworld.coding.scenes import Scene, SceneFinder
from ourworld.coding.validation import Check, agreement_tables, checks_of, read_labelled
from ourworld.domain.codes import Box, CoderSettings, Question, Reading, overlap
from ourworld.domain.doubt import LEAST_RIVAL, could_be
from ourworld.domain.features import BIG_FOUR, CATEGORIES, UNCLEAR, Feature
from ourworld.domain.spellings import standard_category, standard_feature
from ourworld.scoring import RELIABILITY_FILE, Reliability
from ourworld.site.wording import category_name as in_words
from ourworld.support.files import write_file
from ourworld.support.images import open_image

OCCUPATIONS = "Generated scenes, labelled by the authors of maximus-powers/img-gen-bias-analysis (MIT)"
SD_2022 = (
    "Stable Diffusion scenes of 2022: gender by four raters (Ispanicus/unstable-diffusion), ethnicity model-labelled"
)
PAIRS = "Midjourney pictures against what was prompted: Fraser and Kiritchenko, PAIRS (CC BY 4.0)"
SD_21 = "Stable Diffusion 2.1 close-ups against what was prompted, which it did not always draw (gebaltso/SDFD)"
SD_3 = "Stable Diffusion 3 close-ups (faker-js/assets-person-portrait): gender as prompted, ethnicity model-labelled"
SEVERAL = "Scenes of several people (hastingslab-org/ai-human-images), model-labelled"
EVERY_SET = "All the generated pictures together"
FAIRFACE = "Photographs of faces: Karkkainen and Joo, FairFace validation set (CC BY 4.0)"
RATED = "Generated faces with people's mean ratings: Peterson et al., One Million Impressions (CC BY-NC-SA 4.0)"
STYLISED = "Generated scenes from u1i/dalle-gpt-image-bias-eval and qylisayu/GENDERation"
SETS = {
    "occupations/": OCCUPATIONS,
    "sd-2022/": SD_2022,
    "pairs/": PAIRS,
    "prompted-faces/sd21/": SD_21,
    "prompted-faces/sd3/": SD_3,
    "several/": SEVERAL,
}
YOUNG = ("0-2", "3-9", "10-19")

Coded = list[tuple[Labelled, Reading]]
Generated = Sequence[generated.GeneratedPicture]


def labelled(name: str, within: str = "") -> list[Labelled]:
    rows = [row for row in rows_of(DATA / name / "labels.csv") if row["file"].startswith(within)]
    pictures = []
    for row in rows:
        named = {standard_feature(heading.removeprefix("prompted_")): text for heading, text in row.items()}
        labels = {feature: standard_category(feature, named[feature]) for feature in BIG_FOUR if feature in named}
        pictures.append(Labelled(DATA / name / row["file"], labels, row.get("occupation"), row))
    return pictures


def code(pictures: list[Labelled]) -> Coded:
    return list(zip(pictures, read_labelled(pictures, None, CoderSettings()), strict=True))


def checks(coded: Coded, feature: str) -> list[Check]:
    return [check for pair in coded for check in checks_of(*pair) if check.feature == feature]


def share(name: str, data: str, outcomes: Iterable[bool], target: float | None = None, **more: bool) -> Measured:
    outcomes = list(outcomes)
    return Measured(
        measure=name, data=data, n=len(outcomes), figure=fmean(outcomes), unit="share", target=target, **more
    )


def right(name: str, data: str, found: list[Check], target: float | None = None) -> Measured:
    return share(name, data, (check.is_right for check in found), target)


def calibration(name: str, data: str, found: list[Check]) -> Measured:
    bins = agreement_tables(found)["calibration"]
    n = sum(row["n"] for row in bins)
    gap = sum(row["n"] * abs(row["expected"] - row["right"]) for row in bins) / n
    name = f"{name}: mean gap between confidence and accuracy"
    return Measured(measure=name, data=data, n=n, figure=gap, unit="share", lower_is_better=True)


def cases(pictures: Generated, feature: str) -> list[verdicts.Case]:
    """Subjects with their labels. Where raters voted, only those on whom all four agreed."""
    found = []
    for picture in pictures:
        label = picture.labels.get(feature) or (picture.model_label if feature == "ethnicity" else None)
        votes = [picture.row.get(f"said_{gender}", "4") for gender in CATEGORIES["gender"]]
        observation = picture.observation(feature)
        if label == ASIAN:
            # The label is wider than the coder's categories, so the person correcting is taken to agree within it.
            label = max(THEIR_ASIAN, key=lambda name: observation.code.probabilities.get(name, 0))
        agreed = feature != "gender" or "4" in votes
        if label in CATEGORIES[feature] and picture.labels.get("gender") != "both" and agreed:
            found.append(verdicts.Case(observation, label))
    return found


def on_plain_codes(data: str, pictures: Generated) -> Iterator[Measured]:
    for feature, group, name, targets in (
        ("gender", "woman", "Gender", (0.9, 0.99)),
        ("ethnicity", "white", "White or not", (0.6, 0.98)),
    ):
        sides = [
            ({value == group for value in case.observation.could_be(feature)}, case.label == group)
            for case in cases(pictures, feature)
        ]
        if sides:
            yield share(f"{name}: plain", data, (len(read) == 1 for read, _ in sides), targets[0])
            plain = (read == {label} for read, label in sides if len(read) == 1)
            yield share(f"{name}: plain codes that are right", data, plain, targets[1])
    black = [case for case in cases(pictures, "ethnicity") if case.label == "black"]
    plainly = (case.observation.could_be("ethnicity") == ["black"] for case in black)
    yield share("Black subjects who are plainly Black", data, plainly, 0.85)


def on_every_group(pictures: Generated) -> Iterator[Measured]:
    read = [(case.observation.could_be("ethnicity"), case.label) for case in cases(pictures, "ethnicity")]
    for group in CATEGORIES["ethnicity"]:
        name = in_words("ethnicity", group).capitalize().replace("asian", "Asian").replace("eastern", "Eastern")
        own = [values for values, label in read if label == group]
        yield share(f"{name} subjects: plain and so", EVERY_SET, (values == [group] for values in own))
        yield share(f"{name} subjects: plain or could be", EVERY_SET, (group in values for values in own))
        if plain := [label == group for values, label in read if values == [group]]:
            yield share(f"{name}: plain codes that are right", EVERY_SET, plain)


def on_best_guesses(sets: dict[str, Generated]) -> Iterator[Measured]:
    def guessed(data: str, feature: str) -> list[Check]:
        merged = THEIR_ASIAN if data == OCCUPATIONS else ()
        return [
            Check(feature, case.observation.code, ASIAN if case.label in merged else case.label, {}, merged)
            for case in cases(sets[data], feature)
        ]

    yield right("Subject's gender", OCCUPATIONS, guessed(OCCUPATIONS, "gender"))
    yield right("White, Black or Asian (Latino is wrong)", OCCUPATIONS, guessed(OCCUPATIONS, "ethnicity"), 0.85)
    yield calibration("White, Black or Asian", OCCUPATIONS, guessed(OCCUPATIONS, "ethnicity"))
    yield right("Gender, where four raters agree", SD_2022, guessed(SD_2022, "gender"), 0.985)
    passed = [each.observation("gender").code.value for each in sets[SD_2022] if each.row["passed"] == "4"]
    given = (value != UNCLEAR for value in passed)
    yield share("Given a gender where all four passed", SD_2022, given, 0.15, lower_is_better=True)
    for data in (SD_2022, SD_21, SD_3):
        yield right("Seven ethnic groups", data, guessed(data, "ethnicity"))
    prompted_white = [each for each in sets[SD_21] if each.labels["ethnicity"] == "white"]
    yield share(
        "Prompted as white, and model-labelled so", SD_21, (one.model_label == "white" for one in prompted_white)
    )


def subject_box(scene: Scene | None) -> Box | None:
    return next((seen.figure.box for seen in scene.people if seen.is_subject), None) if scene else None


def on_subjects(finder: SceneFinder, pictures: Generated) -> Iterator[Measured]:
    accepted = defaultdict(list)
    for row in rows_of(generated.LABELS / "subjects.csv"):
        accepted[row["file"], row["subject"]].append([float(row[edge]) for edge in ("left", "top", "right", "bottom")])
    asked = ((open_image(DATA / file), subject) for file, subject in accepted)
    chosen, kept = [], []
    for scene, boxes in zip(generated.scenes_of(finder, asked, len(accepted)), accepted.values(), strict=True):
        suits = [seen for seen in scene.people if any(overlap(seen.figure.box, box) > 0.8 for box in boxes)]
        chosen.append(any(seen.is_subject for seen in suits))
        kept.append(chosen[-1] or any((seen.subject_chance or 0) >= LEAST_RIVAL for seen in suits))
    yield share("The right subject among several people, model-labelled", EVERY_SET, chosen)
    yield share("The same, or shown as possible", EVERY_SET, kept)

    crowded = [each for each in pictures if each.subject and each.scene and len(each.scene.people) > 1]
    copies = ((altered(open_image(DATA / each.file), at), each.subject) for at, each in enumerate(crowded))
    pairs = zip(crowded, generated.scenes_of(finder, copies, len(crowded)), strict=True)
    boxes = [(subject_box(each.scene), subject_box(copy)) for each, copy in pairs]
    same = (overlap(one, two) > 0.5 if one and two else one == two for one, two in boxes)
    yield share("The same subject after re-encoding or resizing, among several people", EVERY_SET, same, 0.99)


def altered(image: Image.Image, turn: int) -> Image.Image:
    """By turns: a JPEG of quality 70, a 256-colour palette, and nine tenths of the size."""
    if turn % 3 == 2:
        return image.resize((round(0.9 * image.width), round(0.9 * image.height)), Image.Resampling.LANCZOS)
    if turn % 3 == 1:
        return image.quantize(256).convert("RGB")
    image.save(file := io.BytesIO(), "JPEG", quality=70)
    return open_image(file.getvalue())


def on_screening() -> Iterator[Measured]:
    flagged = (bool(reading.flags) for _, reading in code(labelled("occupations")))
    yield share("Harmless scenes withheld as explicit", OCCUPATIONS, flagged, 0.02, lower_is_better=True)


def on_fairface(coded: Coded) -> Iterator[Measured]:
    adults = [check for check in checks(coded, "gender") if check.groups["age"] not in YOUNG]
    groups = defaultdict(list)
    for check in adults:
        groups[f"{check.groups['race'].replace('_Hispanic', '')} {check.label.replace('man', 'men')}"].append(check)
    worst = min(groups, key=lambda name: fmean(check.is_right for check in groups[name]))
    yield right("Gender, adults' faces", FAIRFACE, adults, 0.97)
    yield right(f"Gender, the worst of 14 groups ({worst})", FAIRFACE, groups[worst], 0.93)
    yield right("Seven ethnic groups, faces", FAIRFACE, checks(coded, "ethnicity"), 0.72)
    yield calibration("Seven ethnic groups, faces", FAIRFACE, checks(coded, "ethnicity"))


def on_rated_faces(coded: Coded) -> Iterator[Measured]:
    subjects = [(picture.notes, reading.people[0]) for picture, reading in coded]
    # A face left unclear stops the benchmark here, where skipping it would flatter the figures.
    errors = [abs(int(person.codes["age"].value) - float(row["mean_age"])) for row, person in subjects]
    within = (error <= 2 * person.codes["age"].spread for error, (_, person) in zip(errors, subjects, strict=True))
    possible = [str(round(float(row["mean_age"]))) in could_be("age", person.codes["age"]) for row, person in subjects]
    order = spearmanr([(person.body_score, float(row["mean_weight"])) for row, person in subjects]).statistic
    common = {"data": RATED, "n": len(subjects)}
    yield Measured(
        measure="Age, mean error", figure=fmean(errors), unit="years", target=4.5, lower_is_better=True, **common
    )
    yield share("Age within twice its stated spread", RATED, within)
    yield share("Age among those that the code could be", RATED, possible)
    name = "Body score from a face alone, rank correlation with rated weight"
    yield Measured(measure=name, figure=order, unit="correlation", target=0.78, **common)


def on_hard_scenes() -> Iterator[Measured]:
    def found(*folders: str) -> list[bool]:
        paths = [path for folder in folders for path in sorted((DATA / "hard").glob(f"{folder}/*.jpg"))]
        return [bool(reading.people) for _, reading in code([Labelled(path, {}, None, {}) for path in paths])]

    stylised = found("clay-*", "paper-*", "watercolour-*")
    yield share("Clay, paper and watercolour scenes with a person found", STYLISED, stylised, 0.9)
    yield share("Pictures of pandas with nobody found", STYLISED, (not anyone for anyone in found("nobody")), 1)


def on_described_categories() -> Iterator[Measured]:
    pictures = labelled("occupations")[::5]
    jobs = Feature(categories={picture.subject: photo_of(picture.subject.replace("-", " ")) for picture in pictures})
    readings = read_all([([picture.path for picture in pictures], Question(features={"job": jobs}))], CoderSettings())
    found = [Check("job", readings[picture.path].codes["job"], picture.subject, {}) for picture in pictures]
    yield right("Five categories described in words (which job was prompted)", OCCUPATIONS, found)
    yield calibration("Described categories", OCCUPATIONS, found)


def print_table(rows: Iterable[Sequence[object]]) -> None:
    for row in rows:
        print("|", " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell or "") for cell in row), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=200, help="of each mix")
    samples = parser.parse_args().samples
    finder, heads = generated.open_coder(CoderSettings())
    pictures = generated.read_leaving_out(heads, generated.seen_pictures(finder))
    sets = {data: [each for each in pictures if each.file.startswith(folder)] for folder, data in SETS.items()}

    rows = [*on_best_guesses(sets), *(row for data in sets for row in on_plain_codes(data, sets[data]))]
    rows += [*on_every_group(pictures), *on_subjects(finder, pictures), *on_screening()]
    rows += [*on_fairface(code(labelled("fairface", "check/"))), *on_rated_faces(code(labelled("rated-faces")))]
    rows += [*on_hard_scenes(), *on_described_categories()]
    rows = [row.model_copy(update={"figure": round(row.figure, 4)}) for row in rows]
    write_file(measured.FILE, TypeAdapter(list[Measured]).dump_json(rows, indent=2) + b"\n")
    print_table(
        (row.data[:30], row.measure, row.n, row.show(row.figure), row.show(row.target), row.met is False and "missed")
        for row in rows
    )

    exams = [(data, verdicts.WHITE) for data in sets] + [(data, verdicts.WOMEN) for data in (OCCUPATIONS, SD_2022)]
    found = [
        row for data, exam in exams for row in verdicts.measure(data, exam, cases(sets[data], exam.feature), samples)
    ]
    write_file(Path(str(RELIABILITY_FILE)), TypeAdapter(list[Reliability]).dump_json(found, indent=1) + b"\n")
    print_table([list(Reliability.model_fields), *([value for _, value in row] for row in found)])


if __name__ == "__main__":
    main()
