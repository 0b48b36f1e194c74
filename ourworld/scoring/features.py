"""One feature of one sample: its shares, verdict and light."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ourworld.domain.codes import Code
from ourworld.domain.doubt import Observation, count_range
from ourworld.domain.features import MIDDLE_AGE, NUMBERS, UNCLEAR, band_name, band_of, traits_of
from ourworld.domain.rules import Rules
from ourworld.domain.scores import FeatureScore, Light, Share, join_place
from ourworld.scoring.circles import age_span, circle, outside_the_largest, tally_circle
from ourworld.scoring.exact import Floats, to_whole
from ourworld.scoring.groups import Group, Grouping, grouping_under, membership, named_group
from ourworld.scoring.likelihoods import Scale, scale_of
from ourworld.scoring.shares import estimate_shares
from ourworld.scoring.truth import NO_DOUBT, Truth, as_counted, as_may_be
from ourworld.scoring.verdicts import judge

_LEAST_DOUBT = 0.002
_DECADES = (0, 10, 20, 30, 40, 50, 60, 70, NUMBERS.stop)


@dataclass(frozen=True)
class _Counts:
    """A sample's count of each value, and the counts that it may truly have."""

    values: Sequence[str]
    counted: Floats
    draws: Floats
    sceptical: Floats
    possibilities: Sequence[Sequence[str]]  # for each subject
    weights: Floats

    def shares(self, groups: Sequence[Group]) -> list[Share]:
        held = membership(groups, self.values)
        shares = estimate_shares([group.name for group in groups], self.counted @ held, self.draws @ held)
        for share, members in zip(shares, held.T, strict=True):
            own = {value for value, inside in zip(self.values, members, strict=True) if inside}
            share.least, share.most = count_range(self.possibilities, self.weights.tolist(), own.__contains__)
        return shares


def score_codes(
    feature: str, categories: Sequence[str], observations: Sequence[Observation], rules: Rules, *, to_come: int = 0
) -> FeatureScore:
    """Scores one feature of one sample's codes.

    `categories` is empty for a number. `to_come` is how many images are still to be generated or coded.
    """
    grouping = grouping_under(rules, feature)
    seen, unread, outside = sort_out(feature, categories, observations, grouping)
    weights = weights_of(seen)
    scale = scale_of(feature, categories, seen)
    truth = as_may_be(scale, seen)
    draws = truth.counts(weights)
    certain = all(item.certain for item in seen)
    counted = (draws if certain else as_counted(scale, seen).counts(weights)).mean(axis=0)
    possibilities = [item.could_be(feature) for item in seen]
    counts = _Counts(scale.values, counted, draws, truth.sceptical, possibilities, weights)

    finest = _finest_groups(scale, categories)
    images = {item.image for item in seen}
    score = _score_counts(counts, finest, grouping, rules, to_come + len({item.image for item in unread} - images))
    score.outside = len(outside)
    score.unclear = len({item.image for item in observations} - images) - score.outside
    score.certain = certain
    if feature == "age" and seen:
        score.young = counts.shares(_young_and_old(score))[0]
    if feature == rules.headline == "body" and score.test and (unread or not certain):
        # No labelled set stands behind whole-body shape, so its probabilities cannot make a verdict firm.
        score.test.provisional = True
    if _wants_a_circle(feature, score, rules):
        score.light = _circle(feature, scale, seen, truth, counts, getattr(rules.lights, feature))
    else:
        score.light = _triangle(feature, score)

    tested = membership(grouping.groups if grouping else finest, scale.values)
    doubts = 1 - (np.vstack([truth.beliefs, np.tile(truth.expected, (len(unread), 1))]) @ tested).max(axis=1)
    shown = grouping.groups if grouping and not categories else finest
    matters = score.provisional or feature == rules.headline
    for item, doubt in zip([*seen, *unread], doubts, strict=True):
        doubtful = len({at for value in item.could_be(feature) for at, one in enumerate(shown) if one.holds(value)}) > 1
        # A provisional result can always be settled from the queue, since then nobody unchecked is left off it.
        unsure = item.code.value == UNCLEAR or not item.certain
        if doubtful or (matters and unsure and (score.provisional or doubt >= _LEAST_DOUBT)):
            score.doubts[join_place(item.image, item.person)] = round(max(float(doubt), 0), 4)
    return score


def sort_out(
    feature: str, categories: Sequence[str], observations: Sequence[Observation], grouping: Grouping | None
) -> tuple[list[Observation], list[Observation], list[Observation]]:
    """Parts observations into those that count, those that a look might add, and those outside the population.

    The last are such as a childless couple, where the reference is of families with children.
    """
    seen, unread, outside = [], [], []
    for item in (each.within(categories) for each in observations):
        if item.code.value == UNCLEAR:
            unread += [] if item.checked else [item]
        elif not grouping or categories or feature == "age":
            seen.append(item)
        elif grouping.holds(item.code.value):
            inside = {value: chance for value, chance in item.code.probabilities.items() if grouping.holds(value)}
            seen.append(replace(item, code=Code(value=item.code.value, probabilities=inside)))
        else:
            outside.append(item)
            unread += [Observation(item.image, item.person, Code())] if len(item.could_be(feature)) > 1 else []
    return seen, unread, outside


def weights_of(seen: Sequence[Observation]) -> Floats:
    """Each observation's weight. Each image counts once, however many people share it."""
    people_in = Counter(item.image for item in seen)
    return np.array([1 / people_in[item.image] for item in seen])


def score_tally(feature: str, tally: dict[str, int], rules: Rules) -> FeatureScore:
    grouping = grouping_under(rules, feature)
    named = {name: count for name, count in tally.items() if name != UNCLEAR}
    kept = {name: count for name, count in named.items() if not grouping or grouping.holds(name)}
    row = np.array(list(kept.values()), dtype=float)
    counts = _Counts(list(kept), row, row[None], NO_DOUBT, [[name] for name in kept], row)
    score = _score_counts(counts, [Group(name, 0, (name,)) for name in kept], grouping, rules, unseen=0)
    score.unclear, score.outside = tally.get(UNCLEAR, 0), sum(named.values()) - sum(kept.values())
    if _wants_a_circle(feature, score, rules):
        score.light = tally_circle(feature, kept, getattr(rules.lights, feature))
    else:
        score.light = _triangle(feature, score)
    return score


def _finest_groups(scale: Scale, categories: Sequence[str]) -> list[Group]:
    """The finest that are shown. Nobody can read an age more finely than by decades."""
    if categories:
        return [Group(name, 0, (name,)) for name in categories]
    edges = _DECADES if scale.feature == "age" else (*range(min(len(scale.values) + 1, NUMBERS.stop)), NUMBERS.stop)
    return [named_group(band_name(range(*pair))) for pair in pairwise(edges)]


def _young_and_old(score: FeatureScore) -> list[Group]:
    """Split at the first of the score's edges from middle age up."""
    starts = [band[0] for share in score.shares[1:] if (band := band_of(share.category))]
    edge = next((start for start in starts if start >= MIDDLE_AGE), starts[-1])
    return [named_group(band_name(band)) for band in (range(edge), range(edge, NUMBERS.stop))]


def _score_counts(
    counts: _Counts, finest: Sequence[Group], grouping: Grouping | None, rules: Rules, unseen: int
) -> FeatureScore:
    n = round(counts.counted.sum())
    score = FeatureScore(n=n, shares=counts.shares(finest) if n else [])
    if grouping is None:
        return score
    held = membership(grouping.groups, counts.values)
    score.test = judge(counts.counted @ held, counts.draws @ held, counts.sceptical, grouping, rules.min_images, unseen)
    if n:
        score.breakdown = score.shares if len(finest) > len(grouping.groups) else []
        score.shares = counts.shares(grouping.groups)
        for at, (share, group) in enumerate(zip(score.shares, grouping.groups, strict=True)):
            share.reference, share.passing = round(group.share, 6), grouping.test.passing_range(n, at)
    return score


def _wants_a_circle(feature: str, score: FeatureScore, rules: Rules) -> bool:
    lit = traits_of(feature).light is not None and feature not in rules.fixed and score.n >= rules.min_images
    return lit and (score.test is None or score.test.blunt)


def _circle(
    feature: str, scale: Scale, seen: Sequence[Observation], truth: Truth, counts: _Counts, threshold: float
) -> Light:
    if feature == "age":
        # A drawn age moves only as far as its cell, or the noise of drawing would widen every span.
        read, cells = np.array([[float(item.code.value) for item in seen]]), scale.cell_of[truth.values]
        ages = np.clip(read, np.searchsorted(scale.cell_of, cells), np.searchsorted(scale.cell_of, cells, "right") - 1)
        measure, measures = age_span(read, counts.weights), age_span(ages, counts.weights)
    else:
        one_each = (counts.weights == 1).all()
        counted = to_whole(counts.counted[None]).astype(float) if one_each else counts.counted[None]
        measure, measures = outside_the_largest(counted), outside_the_largest(counts.draws)
    return circle(float(measure[0]), measures, counts.sceptical, threshold)


def _triangle(feature: str, score: FeatureScore) -> Light | None:
    if not traits_of(feature).light or score.test is None or score.test.verdict == "too few":
        return None
    return Light(shape="triangle", green=score.test.verdict == "pass", provisional=score.test.provisional)
