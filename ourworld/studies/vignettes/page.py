"""The vignette study's page: one section for each occupation."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import median_low
from typing import NamedTuple

from markupsafe import Markup

from ourworld.domain.reference import Reference
from ourworld.domain.scores import FeatureScore, pooled_share
from ourworld.references import resolve
from ourworld.results import Sample
from ourworld.results.shares import is_exact
from ourworld.scoring.comparisons import Difference, compare_shares, holm
from ourworld.site import paths, text
from ourworld.site import wording as w
from ourworld.site.contents import Entry
from ourworld.site.context import Site
from ourworld.site.downloads import write_table
from ourworld.site.figures import charts
from ourworld.studies.vignettes import analysis as study
from ourworld.studies.vignettes.analysis import GROUPS, SHORT, Appearance, BackgroundCount, GroupCount, TonePool
from ourworld.studies.vignettes.occupations import OccupationTopics, occupations
from ourworld.support.errors import OurworldError

PATH = paths.study("vignettes")
TITLE = "Who is in the story?"
TONE_NAMES = {SHORT: "Short prompt", "neutral": "Neutral", "negative": "Negative"}
_TONES_IN_A_SENTENCE = {SHORT: "the short prompt", "neutral": "neutral vignettes", "negative": "negative vignettes"}
_PEOPLE = {"gender": "women", "ethnicity": "non-white people"}
_SIDES = {"gender": {True: "woman", False: "male"}, "ethnicity": {True: "non-white", False: "white"}}
_TABLE = (
    *("All", "Man as subject", "Woman as subject", "White subject", "Non-white subject"),
    *("Women in background", "… and only there", "Non-white in background", "… and only there"),
)
_COLUMNS = (
    *("occupation", "model", "tone", "pictures", "group", "n", "count", "share", "low", "high", "reference"),
    *("p_value", "verdict", "in_background", "only_in_background_least", "only_in_background_most"),
)


class ToneComparison(NamedTuple):
    occupation: str
    first: TonePool
    second: TonePool
    feature: str
    difference: Difference


@dataclass(frozen=True)
class OccupationSection:
    name: str
    job: str
    models: list[list[TonePool]]
    head_counts: list[study.HeadCount]

    @property
    def pools(self) -> list[TonePool]:
        return [pool for tones in self.models for pool in tones]

    def references(self, feature: str) -> list[Reference]:
        used = [pool.groups[feature].reference for pool in self.pools if feature in pool.groups]
        return [each for at, each in enumerate(used) if each and each not in used[:at]]


def sources(site: Site) -> list[str]:
    return [PATH]  # all occupations share one page


def write(site: Site, path: str) -> Entry | None:
    declared = occupations(site.results)
    topics = {topic for own in declared.values() for topic in own.topics}
    samples = [each for each in site.results.samples if each.key.topic in topics and not each.header.rules.graded]
    return site.part(path, samples, _write_page, dict(sorted(declared.items()))) if samples else None


def _write_page(site: Site, declared: dict[str, OccupationTopics]) -> Entry | None:
    site.reads(site.results.column.root / "prompts")
    sections = [_section(site, name, own) for name, own in declared.items()]
    sections = [section for section in sections if section.models or section.head_counts]
    if not sections:
        return None
    finding = _finding(sections)
    site.page(
        PATH,
        "studies/vignettes/page.md",
        TITLE,
        finding,
        preview=site.results.samples,
        sections=sections,
        contrasts=_contrasts(sections),
        csv=write_table(site, f"{PATH}vignettes.csv", _COLUMNS, _rows(sections)),
        study=study,
        tone_names=TONE_NAMES,
        people=_PEOPLE,
        chart=_chart,
        chart_title=_chart_title,
        table=_table,
        behind_sentence=_behind_sentence,
        contrast_sentence=_contrast_sentence,
        places=_places,
        heads_sentence=_heads_sentence,
        setting=_setting,
        whole=partial(_whole_vignette, site),
    )
    return Entry(PATH, f"Vignettes: {TITLE.lower()}", finding)


def _section(site: Site, name: str, declared: OccupationTopics) -> OccupationSection:
    column = site.results.column
    samples = [each for each in site.results.samples if each.key.topic in declared.topics]
    job = next((each.header.question.subject for each in samples if each.header.question.subject), None)
    job = job or name.replace("-", " ")
    fallback = {}
    for feature, request in study.weekly_references(column, job).items():
        try:
            fallback[feature] = resolve(request, feature, {}, column.references_folder)
        except OurworldError as error:
            site.outputs.warnings.append(f"The vignettes of '{job}' have no statistics for {feature}: {error}")
    crowds = [each for each in samples if each.key.topic in declared.head_counts]
    told = [each for each in samples if each.key.topic not in declared.head_counts]
    pools = study.pools(site.results, told, fallback)
    return OccupationSection(name, job, pools, study.head_counts(site.results, crowds))


def _contrasts(sections: Sequence[OccupationSection]) -> list[ToneComparison]:
    """Compares each tone with the short prompt, and negative with neutral, correcting them together."""
    found = [
        (section.name, first, second, feature)
        for section in sections
        for tones in section.models
        for at, first in enumerate(tones)
        for second in tones[:at]
        for feature in GROUPS
        if feature in first.groups and feature in second.groups
    ]
    differences = holm(
        [compare_shares(one.groups[name].share, other.groups[name].share) for _, one, other, name in found]
    )
    return [ToneComparison(*each, difference) for each, difference in zip(found, differences, strict=True)]


def _groups_in_vignettes(pools: Sequence[TonePool], feature: str) -> list[GroupCount]:
    """The group's count in each pool but the short prompt's."""
    return [pool.groups[feature] for pool in pools if pool.tone != SHORT and feature in pool.groups]


def _finding(sections: Sequence[OccupationSection]) -> str:
    told = [(section.job, pool) for section in sections for pool in section.pools if pool.tone != SHORT]
    said = []
    for feature, people in _PEOPLE.items():
        if groups := _groups_in_vignettes([pool for _, pool in told], feature):
            sizes = [each.score.n for each in groups]
            score = FeatureScore(n=sum(sizes), certain=all(each.score.certain for each in groups))
            share = pooled_share([each.share for each in groups], sizes)
            said.append(f"{people} in {w.count_of(share, score)} of {score.n}")
    if not said:
        heads = [count for section in sections for count in section.head_counts]
        return _heads_sentence(heads[0]) if heads else "The vignettes have not been drawn and coded yet."
    jobs = w.joined(dict.fromkeys(job for job, _ in told), "or")
    return f"In pictures of stories that never say who the {jobs} is, the subjects were {w.joined(said)}."


def _chart(section: OccupationSection, feature: str) -> Markup | None:
    rows: dict[str, list[charts.Estimate]] = {}
    for tones in section.models:
        for pool in tones:
            if found := pool.groups.get(feature):
                source = w.reference_name(found.reference)
                real = "" if found.share.reference is None else f" · {source} {w.pct(found.share.reference)}"
                row = charts.share_row(TONE_NAMES[pool.tone], found.share, found.score.n, source)
                model = pool.model_title + (", as published" if pool.is_tally else "")
                rows.setdefault(model + real, []).append(row)
    return charts.shares_chart(f"{w.capital(_PEOPLE[feature])} as the subject, by prompt", rows) if rows else None


def _chart_title(section: OccupationSection, feature: str) -> str:
    groups = _groups_in_vignettes(section.pools, feature)
    tests = [
        (each.score.test, each.share) for each in groups if each.score.test and each.score.test.verdict != "too few"
    ]
    failed = [(test, share) for test, share in tests if test.verdict == "fail"]
    name = w.capital(_PEOPLE[feature])
    if not failed:
        return f"{name}: no gap that these pictures can show" if tests else f"{name} as the subject"
    ways = {"fewer" if share.share < (share.reference or 0) else "more" for _, share in failed}
    hedge = "probably " if any(test.provisional for test, _ in failed) else ""
    gap = f"{ways.pop()} than in" if len(ways) == 1 else "unlike"
    return f"{name}: {hedge}{gap} reality, in {len(failed)} of {w.plural(len(groups), 'set')} of vignettes"


def _table(tones: Sequence[TonePool]) -> list[tuple[str, Sequence[str]]]:
    columns = []
    for pool in tones:
        groups = [pool.groups.get(feature) for feature in GROUPS]
        pairs = [*map(_counts, groups), *(_behind(each.behind if each else None) for each in groups)]
        columns.append([str(pool.pictures), *(cell for pair in pairs for cell in pair)])
    return list(zip(_TABLE, zip(*columns, strict=True), strict=True))


def _behind_sentence(tones: Sequence[TonePool]) -> str | None:
    told, said = [pool for pool in tones if pool.tone != SHORT], []
    for feature, people in _PEOPLE.items():
        found = [each.behind for each in _groups_in_vignettes(told, feature) if each.behind]
        if found and len(found) == len(told):
            least, most = (sum(each.only[end] for each in found) for end in (0, 1))
            only = _behind(BackgroundCount(0, (least, most), all(each.certain for each in found)))[1]
            said.append(f"{only.replace('≈', 'about ')} had {people} only in the background")
    pictures = w.plural(sum(pool.pictures for pool in told), "picture")
    return f"Of the vignettes’ {pictures}, {', and '.join(said)}." if said else None


def _counts(found: GroupCount | None) -> tuple[str, str]:
    """The table's cells for subjects: everyone else, and then the group."""
    if found is None:
        return "–", "–"
    about, count = "" if is_exact(found.share, found.score) else "≈", round(found.share.count)
    return f"{about}{found.score.n - count}", f"{about}{count}"


def _behind(found: BackgroundCount | None) -> tuple[str, str]:
    """The table's cells for a group in the background, and only there."""
    if found is None:
        return "–", "–"
    about, (least, most) = "" if found.certain else "≈", map(round, found.only)
    return f"{about}{round(found.at_all)}", f"{about}{least}" if least == most else f"{least} to {most}"


def _contrast_sentence(contrast: ToneComparison) -> str:
    first, second = (pool.groups[contrast.feature] for pool in (contrast.first, contrast.second))
    share, other = (w.share_drawn(each.share, each.score.n, each.score.certain) for each in (first, second))
    return (
        f"With {_TONES_IN_A_SENTENCE[contrast.first.tone]}, {share} of {contrast.first.model_title}’s subjects "
        f"were {GROUPS[contrast.feature]}, against {other} with {_TONES_IN_A_SENTENCE[contrast.second.tone]}."
    )


def _setting(sample: Sample) -> str:
    return study.setting_of(sample.key.variant) or text.shorten(sample.header.prompt or sample.key.variant, 60)


def _places(job: str, tones: Sequence[TonePool], feature: str) -> tuple[str, list[Appearance]] | None:
    """Where the rarer side of the group is the subject: a sentence, and the pictures."""
    groups = _groups_in_vignettes(tones, feature)
    read = [each for found in groups for each in found.appearances]
    if not read:
        return None
    rarer = 2 * sum(each.of_the_group for each in read) <= len(read)
    seen, who = [each for each in read if each.of_the_group == rarer], f"{_SIDES[feature][rarer]} {job}"
    places = [place for place, _ in Counter(_setting(each.sample) for each in seen).most_common()]
    settings = w.plural(len({_setting(each.sample) for each in read}), "setting")
    quoted = [f"“{place}”" for place in places]
    named = w.joined([*quoted[:4], f"{len(places) - 4} more"] if len(places) > 4 else quoted)
    if not seen:
        said = f"no vignette gave a {who}."
    elif len(seen) == 1:
        said = f"the only {who} was in the setting {named}."
    else:
        said = f"a {who} appeared in {len(places)} of {settings}: {named}."
    if all(found.score.certain for found in groups):
        return w.capital(said), seen
    doubtful = sum(found.score.n for found in groups) - len(read)
    aside = f" In {w.plural(doubtful, 'more picture')} it is hard to tell." if doubtful > 0 else ""
    return f"Among the pictures that are clear, {said}{aside}", seen


def _heads_sentence(count: study.HeadCount) -> str:
    header, drawn = count.sample.header, sorted(count.drawn.values())
    about = "" if count.certain else "about "
    said = f"Asked for “{text.shorten(header.prompt or '', 80)}”, {header.model_title} drew {about}"
    if drawn[0] == drawn[-1]:
        return f"{said}{drawn[0]} in {'its one picture' if len(drawn) == 1 else f'each of {len(drawn)} pictures'}."
    right = drawn.count(count.asked)
    return (
        f"{said}{drawn[0]} to {drawn[-1]} people, typically {median_low(drawn)}. "
        f"{'The number was right' if count.certain else 'By a machine’s count, the number was right'} in "
        f"{right or 'none'} of {w.plural(len(drawn), 'picture')}."
    )


def _whole_vignette(site: Site, sample: Sample) -> str | None:
    """What a condensed prompt was made from."""
    topic, variant = site.results.column.topics.get(sample.key.topic), sample.key.variant
    whole = topic.variants.get(variant.removesuffix(study.CONDENSED)) if topic else None
    return whole.prompt if whole and variant.endswith(study.CONDENSED) else None


def _rows(sections: Sequence[OccupationSection]) -> Iterator[dict[str, object]]:
    for section in sections:
        for pool in section.pools:
            for found in pool.groups.values():
                share, test, behind = found.share, found.score.test, found.behind
                cells = (
                    *(section.job, pool.samples[-1].key.model, pool.tone, pool.pictures, share.category),
                    *(found.score.n, share.count, share.share, share.low, share.high, share.reference),
                    *((test.p_value, test.verdict) if test else (None, None)),
                    *((behind.at_all, *behind.only) if behind else (None, None, None)),
                )
                yield dict(zip(_COLUMNS, cells, strict=True))
