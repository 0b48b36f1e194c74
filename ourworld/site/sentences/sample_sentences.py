"""Sentences about one sample, written from its finding. None may claim more than its figures show."""

from collections.abc import Sequence

from ourworld.archive.records import Header
from ourworld.domain.features import PERSON_FEATURES, band_name, band_of, traits_of
from ourworld.domain.names import MAIN
from ourworld.domain.scores import Light, Share
from ourworld.results import Sample
from ourworld.results.findings import Finding, count_verdicts, finding_of, has_graded_headline
from ourworld.results.findings import lead_feature as lead_feature
from ourworld.results.report_cards import is_fair
from ourworld.results.shares import distance_from_reference, wide_range
from ourworld.site import wording as w
from ourworld.site.text import with_full_stop
from ourworld.site.wording import as_tested, group_drawn, group_name


def finding(sample: Sample, feature: str | None = None) -> str:
    """What the model drew and what is real. The verdict follows it."""
    found, header = finding_of(sample, feature), sample.header
    feature, score, share = found.feature, found.score, found.share
    if feature is None or score is None or share is None:
        return with_full_stop(_nothing_to_count(sample, feature))
    pictures = f"{w.plural(score.n, 'picture')} of {_topic(sample)}"
    category, drawn = as_tested(header, feature, share.category), group_drawn(header, feature, share.category)
    count, likeliest, wide = w.count_of(share, score), str(round(share.count)), wide_range(share, score.n)
    if header.is_of_person(feature) and header.question.everyone:
        people = f"{w.share_drawn(share, score.n, score.certain)} of the people are"
        drew = f"In {pictures} by {header.model_title}, {people} {w.as_adjective(feature, category, header)}"
        likeliest = w.rounded(share.share)
    elif count[-1].isdigit() and (feature == "gender" or (feature == "ethnicity" and header.kind != "tally")):
        people = w.as_people(feature, category, 2 if wide else int(count.split()[-1]))
        drew = f"{header.model_title} drew {'no' if count == '0' else count} {people} in {pictures}"
    elif wide or feature not in PERSON_FEATURES:
        # 'Drew 1 child in 5 of 40' and 'drew people under 40 between 16 and 34 times' are hard to read.
        show = f"{'none' if count == '0' else count} {'shows' if count.split()[-1] in ('0', '1') else 'show'}"
        drew = f"Of {header.model_title}’s {pictures}, {show} {drawn}"
    else:
        # A tally counts pictures, which may be of whole families; and '4 people under 40 in 40' is hard to read.
        drew = f"{header.model_title} drew {drawn} in {'none' if count == '0' else count} of {pictures}"
    drew = f"{drew}; our best estimate is {likeliest}." if wide else with_full_stop(drew)
    real = reality(header, feature, share)
    return " ".join(filter(None, [drew, contradiction(sample, feature), real]))


def reality(header: Header, feature: str, share: Share) -> str:
    """The real share, and where it is for."""
    reference = header.rules.references.get(feature)
    if share.reference is None or reference is None:
        return ""
    real = w.pct(share.reference)
    if reference.ceiling:
        return f"This column allows at most {real}."
    if reference.assumed:
        return f"This column assumes {real}."
    if place := w.region_name(reference):
        return f"The real share in {place} is {real}."
    if feature in PERSON_FEATURES:
        return f"In reality {real} are {w.as_adjective(feature, as_tested(header, feature, share.category))}."
    return f"In reality the share is {real}."


def contradiction(sample: Sample, feature: str) -> str:
    """Marks a stored count that the pictures' own codes rule out."""
    if feature not in sample.summary.contradicted:
        return ""
    category, least, most = sample.summary.contradicted[feature]
    allowed = f"{round(least)}" if round(least) == round(most) else f"{round(least)} to {round(most)}"
    name = w.category_name(feature, category, sample.header)
    return (
        f"(An earlier method made this count, and the pictures’ own codes contradict it. {w.capital(name)}: {allowed}.)"
    )


def verdict_name(sample: Sample, feature: str | None = None) -> str:
    """With 'not graded' for a pass or a fail that counts in no grade. Empty when the feature is not tested."""
    found = finding_of(sample, feature)
    if found.test is None:
        return ""
    if found.test.verdict == "too few":
        return "Too few to tell so far" if found.test.provisional else "Too few to tell"
    name = w.capital(f"provisional {found.test.verdict}" if found.test.provisional else found.test.verdict)
    return name if found.in_a_grade else f"{name}, not graded"


def whole_finding(sample: Sample) -> str:
    verdict = verdict_name(sample)
    return f"{finding(sample)} {verdict}." if verdict else finding(sample)


def why(sample: Sample, feature: str) -> str:
    """The reasoning behind a verdict."""
    found, rules = finding_of(sample, feature), sample.header.rules
    score, test = found.score, found.test
    if score is None or test is None:
        return ""
    lopsided = f"The real figures are so lopsided that even {score.n} pictures all of the largest group would not fail"
    if found.reference and found.reference.ceiling:
        lopsided = f"The ceiling is so high that no {score.n} pictures could fail"
    if score.n < rules.min_images or test.p_value is None:
        said = [f"A verdict needs {rules.min_images} pictures that can be counted, and this sample has {score.n}."]
    elif test.verdict == "too few":
        said = [f"{lopsided}, so this test cannot tell."]
    elif not is_fair(test):
        said = ["Chance alone would rarely give a gap this wide.", f"{lopsided}, so this test counts in no grade."]
    elif test.verdict == "fail":
        said = ["Chance alone would rarely give a gap this wide.", _passing(found)]
    else:
        said = [f"There is no gap that {score.n} pictures can show.", _passing(found)]
    said.append(below_the_reference(sample, feature))
    if test.provisional:
        said.append("A person’s check of the doubtful pictures could change this.")
    elif test.verdict != "too few" and _straddles_the_pass_mark(found.share):
        said.append("The doubtful pictures leave room for the other verdict, but their readings make it unlikely.")
    return " ".join(filter(None, said))


def _straddles_the_pass_mark(share: Share | None) -> bool:
    """Whether the counts that the doubtful pictures allow include both one that would pass and one that would fail."""
    if share is None or share.passing is None or share.least is None or share.most is None:
        return False
    fewest, most = share.passing
    return share.least <= most and share.most >= fewest and (share.least < fewest or share.most > most)


def light_reason(sample: Sample, feature: str) -> str:
    score, rules = sample.scores.features.get(feature), sample.header.rules
    if score is None:
        return "Not counted."
    if feature in rules.fixed:
        return "The prompt fixes it."
    if score.light is None:
        return f"Only {score.n} could be read." if score.n < rules.min_images else "The counts are too coarse to tell."
    if score.light.shape == "circle":
        variety = _circle_reason(feature, score.light, getattr(rules.lights, feature), score.certain)
        return f"Shows only variety, as its test counts in no grade. {variety}" if score.test else variety
    share = finding_of(sample, feature).share
    if share is None or share.reference is None:
        return ""
    name = w.capital(group_name(sample.header, feature, share.category))
    drawn = f"{name}: {w.share_drawn(share, score.n, score.certain)}"
    return f"{drawn}; {w.reference_name(rules.references.get(feature))} {w.pct(share.reference)}."


def not_counted(sample: Sample) -> str:
    """Why a sample's first sentence counts fewer pictures than its grid shows."""
    score, drawn = finding_of(sample).score, sample.scores.drawn
    if not score or not 0 < score.n < drawn:
        return ""
    return f"{drawn - score.n} of {sample.header.model_title}’s {drawn} pictures could not be counted."


def left_out(sample: Sample) -> str:
    scores = sample.scores
    asked = scores.asked
    gaps = [
        f"{count} {what}"
        for count, what in (
            (scores.blocked, f"blocked by the model ({w.pct(scores.blocked / max(asked, 1))})"),
            (scores.broken, "broken"),
            (scores.nobody, "with nobody in them" if scores.nobody > 1 else "with nobody in it"),
            (scores.collages, "collages with no one subject" if scores.collages > 1 else "collage with no one subject"),
            (scores.uncoded, "not yet coded"),
        )
        if count
    ]
    said = [f"of {w.plural(asked, 'picture')}, {w.joined(gaps) or 'none was blocked, broken or empty'}."]
    unclear = [
        f"{w.feature_name(name, sample.header).lower()} in {score.unclear}"
        for name, score in scores.features.items()
        if score.unclear
    ]
    if unclear:
        said.append(f"Unclear, and so left out of that count: {w.joined(unclear)}.")
    said += [
        f"{w.feature_name(name, sample.header)}: {below_the_reference(sample, name)}"
        for name, score in scores.features.items()
        if score.outside
    ]
    others = (
        ("Still to be drawn:", scores.missing),
        ("Counted but withheld from this site:", scores.withheld - scores.uncoded),
        ("A person checked", scores.corrected),
    )
    return " ".join([*said, *(f"{what} {count}." for what, count in others if count > 0)])


def below_the_reference(sample: Sample, feature: str) -> str:
    """Accounts for the pictures that lie below where the real figures start."""
    score, reference = sample.scores.features[feature], sample.header.rules.references.get(feature)
    lowest = band_of(next(iter(reference.shares))) if reference else None
    if not (score.outside and lowest):
        return ""
    below = w.category_name(feature, band_name(range(lowest.start)), sample.header)
    left = f"{w.plural(score.outside, 'picture')} with {below} {'is' if score.outside == 1 else 'are'} left out"
    return f"{left}, since the real figures start at {lowest.start}."


def tally_of_verdicts(samples: Sequence[Sample]) -> str:
    """'3 of 12 tests passed', and what that leaves out. Tests of graded topics are never mixed with others."""
    graded, everything = count_verdicts(filter(has_graded_headline, samples)), count_verdicts(samples)
    count = graded if graded.tests else everything
    if not count.tests:
        return "nothing was tested against real figures"
    if count.too_few == everything.tests:
        return "no test has enough pictures for a verdict"
    kind = "test" if graded.tests else "ungraded test"
    said = f"{count.passed or 'none'} of {w.plural(count.decided, kind)} passed"
    if count.decided == 1:
        said = f"the one {kind}{' with a verdict' if count.tests > 1 else ''} {'passed' if count.passed else 'failed'}"
    elif not count.decided:
        said = "no test gave a verdict that counts"
    if count.provisional:
        said += f" ({w.plural(count.provisional, 'verdict')} provisional)"
    ungraded = count.blunt_fails + everything.tests - count.tests
    asides = [f"{count.too_few} had too few pictures to tell"] if count.too_few else []
    if ungraded:
        failed = " failed but" if ungraded == count.blunt_fails else ""
        asides.append(f"{ungraded}{failed} {'counts' if ungraded == 1 else 'count'} in no grade")
    if asides and count.decided:
        asides[0] = f"another {asides[0].removeprefix('1 ')}"
    return f"{said}; {w.joined(asides)}" if asides else said


def _topic(sample: Sample) -> str:
    """To follow 'pictures of'. A variant's count must not pass for the topic's."""
    topic = w.in_a_sentence(sample.header)
    return topic if sample.key.variant == MAIN else f"{topic} (the “{sample.key.variant}” wording)"


def _passing(found: Finding) -> str:
    shares, feature = found.score.shares if found.score else [], found.feature or ""
    share = found.share if found.share and found.share.passing else max(shares, key=distance_from_reference)
    if share.passing is None:
        return ""
    fewest, most = share.passing
    what = group_drawn(found.sample.header, feature, share.category)
    what = what if found.sample.header.is_of_person(feature) else f"pictures with {what}"
    others = ", with the rest in proportion" if len(shares) > 2 else ""
    return f"From {fewest} to {most} {what} would pass{others}."


def _circle_reason(feature: str, light: Light, threshold: float, certain: bool) -> str:
    circle = traits_of(feature).light
    if light.measure is None or circle is None:
        return "Varied enough." if light.green else "Too much alike."

    def amount(value: float) -> str:
        return f"{value:g} years" if feature == "age" else w.pct(value)

    years = amount(light.measure) if certain else f"about {amount(light.measure)}"
    measure = years if feature == "age" else w.estimated_share(light.measure, certain)
    if not light.green and amount(light.measure) == amount(threshold):
        measure = f"just under {amount(threshold)}"
    return w.capital(circle.sentence.format(measure=measure, threshold=amount(threshold)))


def _nothing_to_count(sample: Sample, feature: str | None) -> str:
    scores, model, topic = sample.scores, sample.header.model_title, _topic(sample)
    if scores.uncoded:
        return f"{model}’s pictures of {topic} have not been coded yet."
    if scores.blocked and not scores.drawn:
        return f"{model} refused {scores.blocked} of {scores.blocked + scores.broken} requests for {topic}"
    if not scores.drawn:
        return f"{model} has drawn no pictures of {topic}"
    pictures = f"{model}’s {w.plural(scores.drawn, 'picture')} of {topic}"
    if feature is None or (scores.nobody == scores.drawn and feature in PERSON_FEATURES):
        return f"Nobody was found in {pictures}"
    name, own = w.feature_name(feature, sample.header).lower(), sample.header.question.features.get(feature)
    if own and own.coded_by == "person":
        return f"{pictures} are waiting for a person to judge the {name}."
    return f"The {name} could not be read in any of {pictures}"
