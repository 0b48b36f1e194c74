"""From what a topic asks for to the reference that its samples are tested against."""

from pathlib import Path

from ourworld.domain.features import Feature
from ourworld.domain.reference import Reference, ReferenceRequest
from ourworld.references import combining
from ourworld.references.crosswalks import check_complete, crosswalk_for, in_our_categories
from ourworld.references.figures import Figures
from ourworld.support.errors import OurworldError
from ourworld.support.values import match_name, parse_shares


def resolve(request: ReferenceRequest, feature: str, own_features: dict[str, Feature], folder: Path) -> Reference:
    """The reference that a topic asks for. `folder` is the column's references/. Errors name no file."""
    coarse = request.groups == "white"
    try:
        if request.id:
            wanted = f"{request.id}@{request.year}" if request.year else request.id
            entry = _newest(wanted, feature, own_features, folder)
            reference = _stored(entry, feature, own_features, coarse=coarse)
        elif request.at_most:
            reference = _ceiling(parse_shares(request.at_most), feature, own_features)
        else:
            shares = parse_shares(request.shares)
            check_complete(shares, feature)
            reference = in_our_categories(shares, feature, own_features, coarse=coarse)
    except (ValueError, OurworldError) as error:
        raise OurworldError(f"references > {feature}: {error}") from None
    given = request.model_dump(include={"url", "population", "region", "assumed"}, exclude_defaults=True)
    given["year"] = reference.year or request.year
    return reference.model_copy(update=given | ({"publisher": request.source} if request.source else {}))


def _newest(wanted: str, feature: str, own: dict[str, Feature], folder: Path) -> Figures:
    counted = own[feature].count if feature in own else None
    names = [feature, *crosswalk_for(counted or feature).features]
    found = combining.find_combined(wanted, folder, lambda stored: bool(match_name(stored, names)))
    fitting = [entry for entry in found if match_name(entry.feature, names)]
    if entry := next((entry for entry in fitting if entry.reliable), None):
        return entry
    fix = "Find another, or a broader group, with 'ourworld references search', or remove this line."
    if fitting:
        raise ValueError(f"'{wanted}' is so small a group that its figures for {feature} are unreliable. {fix}")
    features = ", ".join(sorted({entry.feature for entry in found}))
    raise ValueError(f"'{wanted}' has no figures for {feature}, only for {features}. {fix}")


def _stored(entry: Figures, feature: str, own: dict[str, Feature], *, coarse: bool) -> Reference:
    source = entry.source
    crosswalk = crosswalk_for(entry.feature, source.crosswalk if entry.feature == "ethnicity" else "")
    try:
        reference = in_our_categories(entry.shares, feature, own, crosswalk, coarse=coarse)
    except ValueError as error:
        raise ValueError(f"in '{entry.id}', {error}") from None
    described = {
        "id": entry.id,
        "population": entry.title,
        "region": entry.region,
        "year": entry.year,
        "publisher": source.publisher,
        "url": source.url,
        "basis": source.basis,
    }
    cited = "; ".join(filter(None, [source.publication, entry.note]))
    notes = [f"From {cited.rstrip('.')}."] if source.publication else [cited] if cited else []
    update = {name: value or None for name, value in described.items()}
    return reference.model_copy(update={**update, "notes": notes + reference.notes})


def _ceiling(shares: dict[str, float], feature: str, own: dict[str, Feature]) -> Reference:
    if len(shares) != 1 or not 0 < sum(shares.values()) < 1:
        raise ValueError("'at_most' takes one category and a share above 0% and below 100%, such as {deformed: 5%}.")
    reference = in_our_categories(shares, feature, own, coarse=False)
    # Giving the label most of the whole shows which of the two groups it fell in, even at an even split.
    label = next(iter(shares))
    probe = in_our_categories({label: 0.75}, feature, own, coarse=False).shares
    return reference.model_copy(update={"ceiling": max(probe, key=probe.__getitem__)})
