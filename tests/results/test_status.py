from tests.harness.topics import figures


def test_status_does_not_blame_min_images_for_a_blunt_test(column):
    column.topic("t", test="gender", references={"gender": figures(woman=0.02, man=0.98)})
    column.counts("t", "gender", {"woman": 1, "man": 59})
    status = column.run("status").stdout
    assert "even pictures all of the largest group would pass" in status
    assert "min_images" not in status


def test_check_counts_a_word_study_as_one_and_passes_over_paused_references(column):
    column.topic("vets", references={"gender": "uk/veterinarians"})
    column.topic("jobs", prompt="a {word} {subject}", words=["poor", "rich"], subjects=["nurse", "cook"])
    assert "over 3 years" in column.run("check").stdout
    column.settings(paused=["vets", "jobs"])
    said = column.run("check").stdout
    assert said.startswith("1 topic (1 paused), 1 word study (1 paused), 0 models, 0 samples")
    assert "over 3 years" not in said
