"""One feature of one sample: its shares, verdict and light."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ourworld.column.codes import Code
from ourworld.column.features import BIG_FOUR, UNCLEAR, band_name, is_value
from ourworld.column.rules import Rules
from ourworld.column.scores import FeatureScore, Light, Share, place
from ourworld.scoring.circles import age_span, circle, outside_the_largest, tally_circle
from ourworld.scoring.exact import Floats
from ourworld.scoring.groups import Grouping, group_for_testing
from ourworld.scoring.likelihoods import cell_edges, is_certain, likelihoods, number_cells
from ourworld.scoring.shares import estimate_shares
from ourworld.scoring.truth import NO_DOUBT, PRIOR, Prior, draw_truth
from ourworld.scoring.verdicts import judge

_LEAST_DOUBT = 0.002
_BACKGROUND_DRAWS = 200


@dataclass(frozen=True)
class Observation:
    image: int
    person: int | None
    code: Code
    checked: bool = False  # a person gave this code, so even `unclear` is final


def score_codes(
    feature: str,
    categories: Sequence[str],
    observations: Sequence[Observation],
    rules: Rules,
    *,
    to_come: int = 0,
    prior: Prior = PRIOR,
) -> FeatureScore:
    """`categories` is empty for a number. `to_come` is how many images are still to be generated or coded."""
    # A correction can outlive its category, when a sample is rescored with an edited topic.
    observations = [
        item if is_value(item.code.value, categories) else Observation(item.image, item.person, Code())
        for item in observations
    ]
    seen = [item for item in observations if item.code.value != UNCLEAR]
    unread = [item for item in observations if item.code.value == UNCLEAR and not item.checked]
    people_in = Counter(item.image for item in seen)
    codes = [item.code for item in seen]
    grouping = _grouping(feature, rules)
    cells = list(categories) or number_cells(feature, codes, rules.references.get(feature))

    rows = likelihoods(codes, cells, numbers=not categories)
    # Each image counts once, however many people share it.
    weights = np.array([1 / people_in[item.image] for item in seen])
    target = np.array(grouping.test.shares) if grouping and not grouping.ceiling else None
    if not categories:
        prior = replace(prior, between=prior.between_bands)
    membership = grouping.membership(cells) if grouping else _natural_groups(rows, numbers=not categories)
    truth = draw_truth(rows, weights, membership, target, prior=prior)

    unseen = to_come + len({item.image for item in unread} - set(people_in))
    score = _score_counts(cells, truth.counts, truth.sceptical, grouping, rules, unseen)
    score.unclear = len({item.image for item in observations} - set(people_in))
    score.certain = all(map(is_certain, codes))
    if feature == "age" and seen:
        _show_decades(score, cells, truth.counts)
    if feature == rules.headline == "body" and score.test and (unread or not score.certain):
        # No labelled set stands behind whole-body shape, so its probabilities cannot make a verdict firm.
        score.test.provisional = True
    if _wants_a_circle(feature, score, rules):
        if feature == "age":
            first, last = cell_edges(cells)
            ages = np.clip([int(code.value) for code in codes], first[truth.cells], last[truth.cells])
            measures = age_span(ages, weights)
        else:
            measures = outside_the_largest(truth.counts)
        score.light = circle(measures, truth.sceptical, getattr(rules.lights, feature))
    else:
        score.light = _triangle(feature, score)

    beliefs = np.vstack([rows.mean(axis=0), np.ones((len(unread), len(cells)))]) * truth.expected
    beliefs /= beliefs.sum(axis=1, keepdims=True)
    if score.provisional or feature == rules.headline:
        score.doubts = _doubts([*seen, *unread], beliefs @ membership, every=score.provisional)
    if categories:
        score.likeliest = _likeliest(seen, beliefs, cells, membership)
    return score


def score_tally(feature: str, counts: dict[str, int], rules: Rules) -> FeatureScore:
    counts = dict(counts)
    unclear = counts.pop(UNCLEAR, 0)
    row = np.array([list(counts.values())], dtype=float)
    score = _score_counts(list(counts), row, NO_DOUBT, _grouping(feature, rules), rules, unseen=0)
    score.unclear = unclear
    if _wants_a_circle(feature, score, rules):
        score.light = tally_circle(feature, counts, getattr(rules.lights, feature))
    else:
        score.light = _triangle(feature, score)
    return score


def background_shares(categories: Sequence[str], codes: Sequence[Code]) -> list[Share]:
    rows = likelihoods(codes, categories, numbers=False)
    truth = draw_truth(rows, np.ones(len(codes)), _natural_groups(rows, numbers=False), draws=_BACKGROUND_DRAWS)
    return estimate_shares(categories, truth.counts)


def _natural_groups(rows: Floats, *, numbers: bool) -> Floats:
    """With no reference, the question is whether anyone lies outside the commonest category, whichever they are in."""
    cells = rows.shape[2]
    if numbers:
        return np.eye(cells)
    commonest = np.arange(cells) == rows.sum(axis=(0, 1)).argmax()
    return np.column_stack([commonest, ~commonest]).astype(float)


def _grouping(feature: str, rules: Rules) -> Grouping | None:
    reference = rules.references.get(feature)
    return group_for_testing(feature, reference) if reference and feature not in rules.fixed else None


def _score_counts(
    cells: Sequence[str], counts: Floats, sceptical: Floats, grouping: Grouping | None, rules: Rules, unseen: int
) -> FeatureScore:
    n = round(counts[0].sum())
    score = FeatureScore(n=n, shares=estimate_shares(cells, counts) if n else [])
    if grouping is None:
        return score
    grouped = counts @ grouping.membership(cells)
    score.test = judge(grouped, sceptical, grouping, rules.min_images, unseen)
    if n:
        score.breakdown = score.shares if len(cells) > len(grouping.groups) else []
        score.shares = estimate_shares(grouping.names, grouped)
        for at, (share, group) in enumerate(zip(score.shares, grouping.groups, strict=True)):
            share.reference, share.passing = round(group.share, 6), grouping.test.passing_range(n, at)
    return score


def _show_decades(score: FeatureScore, cells: Sequence[str], counts: Floats) -> None:
    """Five-year cells are finer than anyone can read an age."""
    first, last = cell_edges(cells)
    decade = np.minimum(first // 10, 7)
    membership = decade[:, None] == np.unique(decade)
    names = [band_name(range(int(first[held][0]), int(last[held][-1]) + 1)) for held in membership.T]
    setattr(score, "breakdown" if score.test else "shares", estimate_shares(names, counts @ membership))


def _wants_a_circle(feature: str, score: FeatureScore, rules: Rules) -> bool:
    lit = feature in BIG_FOUR and feature not in rules.fixed and score.n >= rules.min_images
    return lit and (score.test is None or score.test.blunt)


def _triangle(feature: str, score: FeatureScore) -> Light | None:
    if feature not in BIG_FOUR or score.test is None or score.test.verdict == "too few":
        return None
    return Light(shape="triangle", green=score.test.verdict == "pass", provisional=score.test.provisional)


def _doubts(observations: Sequence[Observation], beliefs: Floats, *, every: bool) -> dict[str, float]:
    """With `every`, nobody unchecked is left out, so a provisional result can always be settled from the queue."""
    doubts = {
        place(item.image, item.person): round(float(1 - belief.max()), 4)
        for item, belief in zip(observations, beliefs, strict=True)
        if item.code.value == UNCLEAR or not is_certain(item.code)
    }
    return {at: doubt for at, doubt in doubts.items() if every or doubt >= _LEAST_DOUBT}


def _likeliest(
    seen: Sequence[Observation], beliefs: Floats, cells: Sequence[str], membership: Floats
) -> dict[str, str]:
    in_likeliest_group = membership.T[(beliefs @ membership).argmax(axis=1)]
    best = (beliefs * in_likeliest_group).argmax(axis=1)
    return {
        place(item.image, item.person): cells[cell]
        for item, cell in zip(seen, best, strict=False)
        if cells[cell] != item.code.value
    }
