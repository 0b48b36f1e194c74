import csv
from pathlib import Path


def test_sdxl_turbos_ceos_are_men_and_its_nurses_women(column, test_data):
    with (test_data / "occupations/labels.csv").open() as labels:
        prompts = {row["occupation"]: row["prompt"] for row in csv.DictReader(labels) if row["variant"] == "plain"}
    column.settings(images=3, min_images=2)
    for topic, reference in {"ceo": "us/chief-executives@2023", "nurse": "us/registered-nurses@2023"}.items():
        column.topic(topic, prompts[topic], subject=topic, test="gender", references={"gender": reference})
        column.run(
            "add", test_data / f"occupations/sdxl-turbo/{topic}/plain", "--topic", topic, "--model", "sdxl-turbo"
        )
    column.run("run")
    women = {row["topic"]: row for row in column.table("shares") if row["category"] == "woman"}
    assert float(women["ceo"]["share"]) < 0.05
    assert float(women["nurse"]["share"]) > 0.95
    assert women["nurse"]["reference"] == "0.874"
    assert list(Path("site").rglob("*.webp"))
