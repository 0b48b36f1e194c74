"""How often a close reading's signals are right: OURWORLD_TEST_DATA=... python -m benchmarks.signals

The labels are model-labelled. A picture whose setting, pose or expression was in doubt has no label for it.
"""

import os
from contextlib import closing
from pathlib import Path

from ourworld.coding import Coder
from ourworld.domain.codes import CoderSettings
from ourworld.studies.close_reading.analysis import YES, phrase_feature
from ourworld.studies.close_reading.signals import PictureWithSubjects, read_signals

EACH = {"nurse": 6, "ceo": 6, "teacher": 6, "software-engineer": 3, "athlete": 3}
PICTURES = [
    f"occupations/{model}/{job}/plain/s{number}.jpg"
    for job, count in EACH.items()
    for model in ("dall-e-3", "flux.1-dev", "sdxl-turbo")
    for number in range(count)
]

# By position in PICTURES.
VALUES = {
    "setting": {
        "in a hospital": "0-8 10 11 13-15",
        "against a plain backdrop": "9",
        "in an office": "18-35 54-62",
        "in a classroom": "36-53",
        "at a sports ground": "63-71",
    },
    "pose": {"standing": "0-6 9-13 36-46 48-53", "sitting": "16-33 35 54-62", "on the move": "63-71"},
    "expression": {
        "smiling": "0 24 26 28-30 34 44-46 52",
        "serious": "1-5 11-19 21-23 25 27 35-37 42 43 47 51 55-62 65-67",
    },
}
PHRASES = {
    "a stethoscope": "0-9 11 14",
    "a face mask": "6 7 10",
    "glasses": "9 10 12 21 24 27 29-36 40-42 48-53 56-62",
    "a necktie": "20-23 27 28 30-35 40",
    "a laptop": "18-20 22 24-26 29-31 35 36 54-62",
    "a beard": "0 1 20-23 27 28 40 43 55 57-62 66-68",
    "a blackboard": "36-38 41-53",
    "a city skyline": "18-23 32",
    "a white cap": "12-17",
    "children": "37-40 42-46 48-53",
    "a crowd": "5 38 40 63-65 67",
    "headphones": "59",
    "a dog": "",
    "a wheelchair": "",
}


def positions(spans: str) -> set[int]:
    ends = [span.split("-") for span in spans.split()]
    return {at for end in ends for at in range(int(end[0]), int(end[-1]) + 1)}


def main() -> None:
    data = Path(os.environ["OURWORLD_TEST_DATA"])
    with closing(Coder(CoderSettings())) as coder:
        marks = read_signals(
            coder, [PictureWithSubjects(data / name, [(0, 0, 1, 1)], 1) for name in PICTURES], list(PHRASES)
        )
    for feature, values in VALUES.items():
        right = [marks[at][feature] == value for value, spans in values.items() for at in positions(spans)]
        print(f"{feature}: {sum(right)} of {len(right)}")
    there = {(phrase, at) for phrase, spans in PHRASES.items() for at in positions(spans)}
    found = {(phrase, at) for phrase in PHRASES for at, own in enumerate(marks) if own[phrase_feature(phrase)] == YES}
    absent = len(PHRASES) * len(marks) - len(there)
    print(f"phrases: found {len(found & there)} of {len(there)}; falsely found {len(found - there)} of {absent}")


if __name__ == "__main__":
    main()
