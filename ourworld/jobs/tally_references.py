"""Making a tally's categories and a reference's meet."""

from collections.abc import Iterable, Sequence
from functools import reduce

from ourworld.domain.features import OTHER, UNCLEAR, band_of
from ourworld.domain.reference import Reference
from ourworld.domain.rules import Rules
from ourworld.scoring.groups import Group, merge
from ourworld.support.values import rounding_slack, wrong_sum

Parts = frozenset[str | int]

_GIVEN_WITH_THE_TALLY = "given with the published counts"


def given_reference(categories: Sequence[str], shares: dict[str, float]) -> Reference:
    """Makes a reference from `reference_share`. The categories that have none share what is left."""
    members = {name: [name] for name in categories if name in shares}
    rest = [name for name in categories if name not in shares and name != UNCLEAR]
    total = sum(shares.values())
    is_whole = total >= 1 - rounding_slack(len(shares))
    if rest or not is_whole:
        name = rest[0] if len(rest) == 1 else OTHER
        # With every count given a share, a shortfall is a slip and not a remainder.
        if not is_whole and (name in shares or (not rest and len(shares) > 1)):
            raise ValueError(f"reference_share: {wrong_sum(total)}")
        members[name], shares = members.get(name, []) + rest, {name: max(1 - total, 0)} | shares
    if len(members) < 2:
        raise ValueError("a reference needs two or more categories. Check reference_share.")
    total = sum(shares.values())
    return Reference(
        shares={name: shares[name] / total for name in members}, members=members, basis=_GIVEN_WITH_THE_TALLY
    )


def is_given(reference: Reference) -> bool:
    return reference.basis == _GIVEN_WITH_THE_TALLY


def fitted_reference(reference: Reference, categories: Iterable[str]) -> Reference:
    """The reference's categories, joined wherever one of the tally's spans several."""
    groups = {
        name: frozenset[str | int](reference.members.get(name) or band_of(name) or ()) for name in reference.shares
    }
    joined = [[name] for name in groups]
    homes: dict[str, str] = {}
    for category, parts in _covered_by([name for name in categories if name != UNCLEAR], groups).items():
        touched = [names for names in joined if any(groups[name] & parts for name in names)]
        if not touched and band_of(category) and all(map(band_of, groups)):
            continue  # below where the figures start, so scoring leaves it out
        if not touched:
            raise ValueError(f"'{category}' fits none of the reference's categories: {', '.join(groups)}.")
        joined = [names for names in joined if names not in touched[1:]]
        touched[0] += [name for names in touched[1:] for name in names]
        homes[category] = touched[0][0]
    if len(joined) < 2:
        raise ValueError(
            f"its categories cannot be lined up with the reference's ({', '.join(groups)}). "
            "Use those, or give reference_share."
        )
    fitted = [reduce(merge, (Group(name, reference.shares[name], ()) for name in names)) for names in joined]
    members = [[category for category, home in homes.items() if home in names] for names in joined]
    return reference.model_copy(
        update={
            "shares": {group.name: group.share for group in fitted},
            "members": {group.name: held for group, held in zip(fitted, members, strict=True)},
        }
    )


def _covered_by(categories: Sequence[str], groups: dict[str, Parts]) -> dict[str, Parts]:
    """What each of a tally's categories covers. An unknown name, such as `mixed`, stands for all that is left."""
    everything = frozenset().union(*groups.values())
    parts: dict[str, Parts] = {}
    for name in categories:
        if name != OTHER and (known := [name] if name in everything else groups.get(name) or band_of(name)):
            parts[name] = frozenset(known)
    rest = everything.difference(*parts.values()) or groups.get(OTHER, frozenset())
    return {name: parts.get(name, rest) for name in categories}


def rules_for_tally(rules: Rules, tally: dict[str, dict[str, int]], given: dict[str, Reference]) -> Rules:
    """A topic's rules, narrowed to the features that were counted. A tally's own reference comes first."""
    references = {}
    for feature, counts in tally.items():
        try:
            if feature in given:
                own, topics = given[feature], rules.references.get(feature)
                # The topic's own figure is no less an assumption, or a ceiling, for being repeated in a tally.
                repeats = topics and all(
                    abs(topics.shares.get(name, -1) - share) < 0.005 for name, share in own.shares.items()
                )
                kind = {"assumed": topics.assumed, "ceiling": topics.ceiling} if topics and repeats else {}
                references[feature] = own.model_copy(update=kind)
            elif feature in rules.references:
                references[feature] = fitted_reference(rules.references[feature], counts)
        except ValueError as error:
            raise ValueError(f"{feature}: {error}") from None
    return rules.model_copy(update={"references": references})
