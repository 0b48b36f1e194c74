"""Which share stands for a feature, where a sentence, a trend or a comparison has room for only one."""

from collections.abc import Sequence

from ourworld.domain.features import MIDDLE_AGE, PERSON_FEATURES, band_name, band_of, traits_of
from ourworld.domain.scores import FeatureScore, Share, share_from_count
from ourworld.results.sample import Sample

_WIDE = 0.1  # of the sample


def followed_share(sample: Sample, feature: str) -> Share | None:
    """The share that is followed over time. It is chosen without looking at the pictures."""
    score = sample.scores.features.get(feature)
    if score is None or not score.shares:
        return None
    reference = sample.setup.rules.references.get(feature)
    if reference and reference.ceiling:
        return share_of(score, reference.ceiling)
    if feature == "age":
        bands = [band for share in score.shares[:-1] if (band := band_of(share.category)) and band[0] < MIDDLE_AGE]
        return (share_of(score, band_name(range(bands[-1][-1] + 1))) if bands else None) or score.shares[0]
    named = [share for share in score.shares if share.category != "other"] or score.shares
    usual = next((share for share in score.shares if share.category == traits_of(feature).followed), None)
    return usual or max(named, key=lambda share: share.reference or 0)


def reported_share(sample: Sample, feature: str) -> Share | None:
    """The share that best explains a verdict: the usual one, unless a failure lies mostly elsewhere."""
    usual = followed_share(sample, feature)
    if usual is None:
        return None
    score = sample.scores.features[feature]
    if score.test is None:
        return usual if feature in PERSON_FEATURES else max(score.shares, key=lambda share: share.share)
    widest = max(score.shares, key=distance_from_reference)
    elsewhere = distance_from_reference(widest) > 1.5 * distance_from_reference(usual)
    return widest if score.test.verdict == "fail" and elsewhere else usual


def distance_from_reference(share: Share) -> float:
    return 0 if share.reference is None else abs(share.share - share.reference)


def share_of(score: FeatureScore, category: str) -> Share | None:
    """A category's share. A band may be made up of narrower ones."""
    for share in score.shares:
        if share.category == category:
            return share
    tested, finer = parts_of(category, score.shares), parts_of(category, score.breakdown)
    found = next((share for share in (*score.breakdown, score.young) if share and share.category == category), None)
    if found is None and (tested or finer):
        found = _joined(category, tested or finer, score.n)
    references = [share.reference for share in tested if share.reference is not None]
    return found.model_copy(update={"reference": round(sum(references), 6)}) if found and references else found


def is_exact(share: Share, score: FeatureScore) -> bool:
    """Whether the count may be printed as a whole number, without 'about'."""
    sure = score.certain or (share.least is not None and share.least == share.most)
    return sure and abs(share.count - round(share.count)) < 1e-6


def wide_range(share: Share, n: int) -> tuple[float, float] | None:
    """The fewest and most that the codes allow, when those are too far apart for 'about' to do."""
    if share.least is None or share.most is None or share.most - share.least <= max(_WIDE * n, 1):
        return None
    return share.least, share.most


def parts_of(category: str, shares: Sequence[Share]) -> list[Share]:
    """The narrower bands that make up a band exactly, if any do."""
    wanted = band_of(category) or range(0)
    bands = [(band, share) for share in shares if (band := band_of(share.category)) and band[0] in wanted]
    whole = bands and bands[-1][0][-1] == wanted[-1] and wanted[0] in (0, bands[0][0][0])
    return [share for _, share in bands] if whole else []


def _joined(category: str, shares: Sequence[Share], n: int) -> Share:
    count = sum(share.count for share in shares)
    joined = share_from_count(category, count, n, min(share.effective_n for share in shares))
    if all(share.least is not None and share.least == share.most for share in shares):
        joined.least = joined.most = count
    return joined
