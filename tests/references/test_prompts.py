import csv
import re
from difflib import SequenceMatcher

import pytest

from ourworld.column.folder import open_column
from ourworld.column.topics import Topic, Variant
from ourworld.domain.features import Feature
from ourworld.domain.reference import ReferenceRequest
from ourworld.references import resolve
from ourworld.support.yamlfile import load_yaml
from tests.harness.files import REPOSITORY

TOPICS = open_column(REPOSITORY).topics


@pytest.mark.parametrize("name", TOPICS)
def test_every_reference_is_cited_or_owns_up_to_being_assumed(name):
    topic = TOPICS[name]
    assert bool(topic.test) == bool(topic.references)
    for variant in map(topic.variant, topic.variant_names):
        for feature, request in variant.references.items():
            reference = resolve(request, feature, topic.features, REPOSITORY / "references")
            assert reference.assumed or (reference.publisher and reference.url and reference.year)


def changes(one, other):
    words = [[{"an": "a"}.get(word, word) for word in prompt.split()] for prompt in (one, other)]
    return [step for step in SequenceMatcher(None, *words).get_opcodes() if step[0] != "equal"]


@pytest.mark.parametrize("name", [name for name, topic in TOPICS.items() if topic.variants])
def test_each_variant_is_one_change_from_an_earlier_wording(name):
    topic = TOPICS[name]
    prompts = [topic.variant(variant).prompt for variant in topic.variant_names]
    for at in range(1, len(prompts)):
        assert min(len(changes(earlier, prompts[at])) for earlier in prompts[:at]) == 1, prompts[at]


def test_the_2023_columns_prompts_are_kept_word_for_word(test_data):
    ours = {topic.variant(variant).prompt for topic in TOPICS.values() for variant in topic.variant_names}
    with (test_data / "published/column_2023.csv").open(encoding="utf-8") as file:
        assert {row["prompt"] for row in csv.DictReader(file)} <= ours


def test_the_manuals_examples_are_valid(tmp_path):
    examples = re.findall(
        r"```yaml\n(.*?)```", (REPOSITORY / "docs/manual/topics.md").read_text(encoding="utf-8"), re.DOTALL
    )
    resolved = 0
    for example in examples:
        (tmp_path / "topic.yml").write_text(example if "\nprompt:" in example else f"prompt: a person\n{example}")
        topic = load_yaml(tmp_path / "topic.yml", Topic)
        for feature, request in topic.variant(topic.variant_names[-1]).references.items():
            resolved += len(resolve(request, feature, topic.features, tmp_path).shares) > 1
    assert resolved == 5


@pytest.mark.parametrize("schema", [Topic, Variant, Feature, ReferenceRequest])
def test_the_manual_has_every_key(schema):
    manual = (REPOSITORY / "docs/manual/topics.md").read_text(encoding="utf-8")
    assert [key for key in schema.model_fields if f"`{key}`" not in manual] == []
