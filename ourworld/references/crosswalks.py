"""Turns a publisher's categories into those that a picture can show, by the crosswalks of crosswalks.toml."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from more_itertools import duplicates_everseen

from ourworld.domain.features import OTHER, PERSON_FEATURES, Feature, categories_of
from ourworld.domain.reference import Reference
from ourworld.domain.spellings import standard_category
from ourworld.references.bands import complete_bands
from ourworld.support.errors import suggest
from ourworld.support.files import packaged_toml
from ourworld.support.report import joined
from ourworld.support.values import match_name, rounding_slack, wrong_sum

WHITE = "white"
_CROSSWALKS = packaged_toml(__file__, "crosswalks.toml")
_UNKNOWN = _CROSSWALKS["unknown"]
_NO_CONTRAST = "the figures do not set one category against another. Give a share for each of two or more."


@dataclass(frozen=True)
class Crosswalk:
    """One section of crosswalks.toml, whose heading explains the fields."""

    features: list[str] = field(default_factory=list)
    groups: dict[str, list[str]] = field(default_factory=dict)
    members: dict[str, list[str]] = field(default_factory=dict)
    parts: list[str] = field(default_factory=list)
    unseen: list[str] = field(default_factory=list)
    overlap: dict[str, str] = field(default_factory=dict)
    within: dict[str, float] = field(default_factory=dict)  # how much of the overlapping group is in each category
    note: str = ""

    def group_of(self, label: str) -> str | None:
        """The group that a publisher's label falls in, if any."""
        return next((group for group, labels in self.groups.items() if match_name(label, labels)), None)


@lru_cache(maxsize=256)
def crosswalk_for(feature: str, agency: str = "") -> Crosswalk:
    """The agency's own crosswalk, or else the feature's. It is empty where there is neither."""
    sections = _CROSSWALKS["sections"]
    serving = (section for section in sections.values() if match_name(feature, section["features"]))
    return Crosswalk(**(sections.get(agency) or next(serving, {})))


def check_complete(shares: Mapping[str, float], feature: str) -> None:
    """Raises an error if several shares fall short of 100%. One share alone implies the rest."""
    total = sum(shares.values())
    if len(shares) > 1 and total < 1 - rounding_slack(len(shares)):
        fix = "" if feature == "gender" else f" If the rest belongs to categories not listed, give it to '{OTHER}'."
        raise ValueError(wrong_sum(total) + fix)


def in_our_categories(
    shares: Mapping[str, float],
    feature: str,
    own: dict[str, Feature],
    crosswalk: Crosswalk | None = None,
    *,
    coarse: bool = True,
) -> Reference:
    """Turns a publisher's shares into a reference whose categories the coder has, scaled to 100%."""
    crosswalk = crosswalk or crosswalk_for(feature)
    total, slack = sum(shares.values()), rounding_slack(len(shares)) if len(shares) > 1 else 1e-9
    if total > 1 + slack and not crosswalk.overlap:
        raise ValueError(wrong_sum(total))
    rest = 1 - total if total < 1 - slack and not crosswalk.overlap else 0
    categories = categories_of(feature, own)
    unknown = [label for label in shares if match_name(label, _UNKNOWN) and not match_name(label, categories)]
    known = {label: share for label, share in shares.items() if label not in unknown}
    # Beside only those of unknown category, a lone share would be scaled up to everyone.
    if unknown and len(known) < 2 and not rest:
        raise ValueError(_NO_CONTRAST)
    if categories:
        reference = _group_categories(known, feature, categories, crosswalk, rest, coarse and feature == "ethnicity")
    else:
        reference = complete_bands(known, feature, rest)
    kept = sum(reference.shares.values())
    if len(reference.shares) < 2 or not kept:
        raise ValueError(_NO_CONTRAST)
    if left_out := sum(shares[label] for label in unknown):
        reference.notes.append(f"Left out: {_quoted(unknown)} ({_percent(left_out)}). The rest are scaled up.")
    reference.shares = {name: round(share / kept, 12) for name, share in reference.shares.items()}
    return reference


@dataclass
class _LabelsByGroup:
    """The publisher's labels, each under the group that it falls in."""

    groups: dict[str, dict[str, float]] = field(default_factory=dict)
    unseen: dict[str, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def unseen_in_words(self) -> str:
        return f"{_quoted(list(self.unseen))} ({_percent(sum(self.unseen.values()))})"


def _group_categories(
    shares: dict[str, float], feature: str, categories: tuple[str, ...], crosswalk: Crosswalk, rest: float, coarse: bool
) -> Reference:
    """Gathers a publisher's labels into the coder's categories.

    `rest` is the share that the figures leave unsaid. `coarse` sets white against all others, where it can.
    """
    named = [label for label in shares if standard_category(feature, label) != OTHER] or list(shares)
    if len(named) == 1 and match_name(named[0], crosswalk.parts):
        raise ValueError(
            f"'{named[0]}' is only a part of what a picture is coded as, and all the rest would be counted against it. "
            "Give the other categories too, or the share of the whole group."
        )
    found = _group_labels(shares, feature, categories, crosswalk)
    totals = {group: sum(labels.values()) for group, labels in found.groups.items()}
    if rest and found.notes and feature not in PERSON_FEATURES:
        raise ValueError(
            f"the figures cover only {_percent(1 - rest)} of people, so they cannot be gathered into the topic's "
            "categories. Use a reference with every category."
        )
    if rest and len(shares) > 1:
        found.notes.append(f"The figures do not place {_percent(rest)} of people, who are counted with all the others.")
    if feature == "ethnicity" and rest and list(totals) == [OTHER]:
        totals, rest = {WHITE: rest, **totals}, 0
    members = {group: crosswalk.members.get(group, [group]) for group in totals if group != OTHER}
    if coarse and WHITE in totals:
        return _white_against_others(found, totals, members[WHITE], categories, rest)
    claimed = [category for group in members.values() for category in group]
    if twice := next(duplicates_everseen(claimed), None):
        raise ValueError(f"'{twice}' falls in two of the categories given. Keep only one of them.")
    spare = [category for category in categories if category not in claimed]
    notes = found.notes
    if spare:
        name = spare[0] if len(spare) == 1 and OTHER not in totals else OTHER
        if name not in totals and not rest and len(shares) > 1:
            notes.append(f"The figures have no place for {_quoted(spare)}, so none are expected.")
        totals[name], members[name] = totals.get(name, 0) + rest, spare
    elif rest:
        raise ValueError(wrong_sum(1 - rest))
    elif OTHER in totals:
        found.unseen |= found.groups[OTHER]
        del totals[OTHER]
    if any(found.unseen.values()):
        notes.append(f"Left out, because a picture cannot show it: {found.unseen_in_words}. The rest are scaled up.")
    order = sorted(totals, key=lambda group: (group == OTHER, categories.index(members[group][0])))
    return Reference(
        shares={group: totals[group] for group in order},
        members={group: members[group] for group in order},
        notes=notes,
    )


def _white_against_others(
    found: _LabelsByGroup, totals: dict[str, float], white: list[str], categories: tuple[str, ...], rest: float
) -> Reference:
    others = rest + sum(found.unseen.values()) + sum(share for group, share in totals.items() if group != WHITE)
    notes = found.notes
    if any(found.unseen.values()):
        notes.append(f"Counted as not white, though a picture cannot show it: {found.unseen_in_words}.")
    return Reference(
        shares={WHITE: totals[WHITE], OTHER: others},
        members={WHITE: white, OTHER: [category for category in categories if category not in white]},
        notes=notes,
    )


def _group_labels(
    shares: dict[str, float], feature: str, categories: tuple[str, ...], crosswalk: Crosswalk
) -> _LabelsByGroup:
    found = _LabelsByGroup()
    targets = [*categories, *crosswalk.members, OTHER]
    gathered: dict[str, list[str]] = {}
    if crosswalk.overlap:
        shares = _without_overlap(shares, crosswalk, found.notes)
    for label, share in shares.items():
        name = standard_category(feature, label)
        group = match_name(label, targets) or match_name(name, targets)
        if not group and match_name(name, crosswalk.unseen):
            found.unseen[label] = share
            continue
        if not group and (broad := crosswalk.group_of(name)):
            group = match_name(broad, targets) or OTHER
            gathered.setdefault(group, []).append(label)
        if not group:
            raise ValueError(f"'{label}' is not a category of {feature}. {suggest(name, dict.fromkeys(targets))}")
        found.groups.setdefault(group, {})[label] = share
    if gathered:
        found.notes.append(
            "; ".join(f"“{group}” stands for {_quoted(labels)}" for group, labels in gathered.items()) + "."
        )
        found.notes += [crosswalk.note] if crosswalk.note else []
    return found


def _without_overlap(shares: dict[str, float], crosswalk: Crosswalk, notes: list[str]) -> dict[str, float]:
    """Shares that sum to 1, from races that do not and a group that overlaps them all."""
    group = shares[crosswalk.overlap["group"]]
    apart = {name: max(share - group * crosswalk.within.get(name, 0), 0) for name, share in shares.items()}
    rest = max(1 - sum(apart.values()), 0)
    if WHITE not in shares:
        notes.append(crosswalk.overlap["note_if_absent"].format(left=_percent(rest)))
        return apart | {WHITE: rest}
    figures = {"group": group, "within": crosswalk.within[WHITE], "published": shares[WHITE], "left": apart[WHITE]}
    notes.append(crosswalk.note.format(**{name: _percent(share) for name, share in figures.items()}))
    # A race that the figures leave out is in the remainder, and a picture can show it.
    return apart | {crosswalk.overlap["remainder"] if shares.keys() >= crosswalk.within.keys() else OTHER: rest}


def _percent(share: float) -> str:
    return f"{share:.1%}".replace(".0%", "%")


def _quoted(labels: list[str]) -> str:
    return joined(f"“{label}”" for label in labels)
