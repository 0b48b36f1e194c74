"""Where the grades and verdicts stand, and whether it is worth looking on."""

from collections.abc import Sequence

from ourworld.domain.names import Selection
from ourworld.results import Sample
from ourworld.results.queue import Stake
from ourworld.results.report_cards import ReportCard, counts_in_grade, report_cards
from ourworld.review.views import Json, title_of
from ourworld.scoring.grades import Grade, percent
from ourworld.scoring.verdicts import FIRM
from ourworld.support.report import plural

_CANNOT_HELP = "Nothing here can settle it: it waits on pictures still to come, or on ones that this page lacks."


def grades_and_verdicts(samples: Sequence[Sample], selection: Selection, best_stake: Stake, nobody: int) -> Json:
    """The grades and headline verdicts of a whole quarter's samples, with advice on whether to go on.

    `best_stake` is that of the first picture that could be shown.
    `nobody` counts the pictures with no subject that no person has checked, for which scoring makes no allowance.
    """
    chosen = [sample for sample in samples if selection.has(sample.key)]
    models = {sample.key.model for sample in chosen}
    cards = [card for card in report_cards(samples) if card.model in models]
    provisional = sum(sample.summary.provisional for sample in chosen)
    return {
        "advice": _advice(cards, provisional, best_stake, nobody),
        "firm": FIRM,
        "grades": {
            card.model: {"Tests": _grade_json(card.tests), "Big four": _grade_json(card.big_four)} for card in cards
        },
        "samples": [_verdict_json(sample) for sample in chosen if sample.header.kind != "tally"],
    }


def _advice(cards: Sequence[ReportCard], provisional: int, best_stake: Stake, nobody: int) -> Json:
    verdicts = f"{plural(provisional, 'headline verdict')} {'is' if provisional == 1 else 'are'} still provisional."
    verdicts = verdicts if provisional else "Every headline verdict is settled."
    if any(card.tests.provisional for card in cards):
        state, title = "open", "A grade could still change."
        detail = verdicts if best_stake == Stake.GRADE else _CANNOT_HELP
    elif any(card.big_four.provisional for card in cards):
        state, title = "nearly", "No further look can change a test grade."
        detail = f"{verdicts} A big-four grade could still change."
        detail += f" {_CANNOT_HELP}" if best_stake > Stake.BIG_FOUR_GRADE else ""
    else:
        state = "nearly" if provisional or nobody else "settled"
        graded = any(card.tests.grade or card.big_four.grade for card in cards)
        title = "No further look can change a grade." if graded else "There is no grade yet for a look to change."
        detail = verdicts if provisional or nobody else f"{verdicts} You can stop here."
    if nobody and state != "open":
        detail += f" That assumes that no subject was missed in the {plural(nobody, 'picture')} under ‘Nobody found’."
    return {"state": state, "title": title, "detail": detail}


def _grade_json(grade: Grade) -> Json:
    return {
        "grade": grade.grade,
        "score": percent(grade.score) if grade.grade and grade.score is not None else None,
        "couldBe": [other or "no grade" for other in grade.could_be],
        "withheldBecause": grade.withheld_because,
    }


def _verdict_json(sample: Sample) -> Json:
    test = sample.headline.test if sample.headline else None
    return {
        "key": sample.key,
        "title": title_of(sample.header),
        "model": sample.header.model_title,
        "verdict": test.verdict if test else None,
        "graded": counts_in_grade(sample),
        "certainty": test.certainty if test else None,
        "provisional": bool(test and test.provisional),
    }
