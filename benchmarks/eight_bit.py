"""How far eight bits move the coder's readings from those in float32, on a processor that uses them.

OURWORLD_TEST_DATA=... python -m benchmarks.eight_bit [--every N]
"""

import argparse

import pandas as pd

from benchmarks.generated import DATA, GeneratedPicture, labelled_pictures
from ourworld.coding.backbone import Backbone
from ourworld.coding.eight_bit import gains_from_eight_bits
from ourworld.coding.heads import heads_file, load_heads
from ourworld.coding.reader import Reader
from ourworld.domain.codes import CoderSettings, Question
from ourworld.domain.features import BIG_FOUR
from ourworld.support.devices import choose_device
from ourworld.support.images import open_image


def subjects(pictures: list[GeneratedPicture], *, eight_bits: bool) -> pd.DataFrame:
    """A row for each picture."""
    settings = CoderSettings()
    heads = load_heads(heads_file(settings), settings.backbone)
    reader = Reader(Backbone(settings.backbone, "cpu", eight_bits=eight_bits), heads, screen=())
    rows = []
    for picture in pictures:
        (picture.reading,) = reader.read([open_image(DATA / picture.file)], Question(subject=picture.subject))
        row = {"subject": str([person.box for person in picture.reading.people if person.role == "subject"])}
        for feature in BIG_FOUR:
            observation = picture.observation(feature)
            row[feature] = observation.code.value
            if feature != "age":
                row[f"{feature} plain or doubtful"] = len(observation.could_be(feature)) > 1
        rows.append(row | {"withheld": bool(picture.reading.flags)})
    return pd.DataFrame(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="use one picture in this many")
    every = parser.parse_args().every
    if not gains_from_eight_bits(choose_device("cpu")):
        parser.error("this processor does not use eight bits")
    pictures = [each for each in labelled_pictures() if each.file.startswith(("occupations", "sd-2022"))][::every]
    same = subjects(pictures, eight_bits=False) == subjects(pictures, eight_bits=True)
    print(f"The same, of {len(pictures)} pictures:\n{same.sum().to_string()}")


if __name__ == "__main__":
    main()
