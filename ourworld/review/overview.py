"""All that the page needs between two decisions: the next few questions, and where the grades stand."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby, islice

from more_itertools import map_reduce
from pydantic import BaseModel

from ourworld.archive import Damaged
from ourworld.domain.names import SampleKey
from ourworld.results.queue import QueueItem, Stake, review_queue
from ourworld.review.answers import DecisionName, Stale, stands
from ourworld.review.samples import ReviewSamples, Tab, TabItems
from ourworld.review.standing import grades_and_verdicts
from ourworld.review.views import Json, SampleView
from ourworld.site.wording import quarter_name

# The page holds this many ready, so a key press never waits for a save or for scoring.
AHEAD = 6


class PageState(BaseModel):
    """What the page is showing, and has shown."""

    tab: Tab = "queue"
    quarter: str | None = None  # the newest by default
    passed: set[str] = set()  # the ids of questions not to put again
    begun: tuple[SampleKey, str] | None = None  # the sample and feature last asked about
    last: DecisionName | None = None  # the decision that it shows as saved
    refresh: bool = False


def overview(samples: ReviewSamples, page: PageState) -> Json:
    if page.refresh or samples.out_of_date:
        samples.refresh()
    quarters = samples.quarters
    quarter = page.quarter if page.quarter and page.quarter in quarters else next(iter(quarters), "")
    in_quarter = samples.of_quarter(quarter)
    tabs: TabItems = {tab: samples.items_in(tab, quarter) for tab in ("nobody", "withheld")}
    unanswered = {tab: sum(item.doubt > 0 for item in items) for tab, items in tabs.items()}
    tabs["queue"] = _one_verdict_at_a_time(review_queue(in_quarter, samples.selection), page.begun)

    askable = (item for item in tabs[page.tab] if _question_id(item) not in page.passed and samples.has_file(item))
    cards = list(islice(_cards(samples, askable, page.tab), AHEAD))
    without_files = (
        set() if cards else {(item.key, item.image) for item in tabs[page.tab] if not samples.has_file(item)}
    )
    best_stake = next((item.stake for item in tabs["queue"] if samples.has_file(item)), Stake.NOTHING)
    return {
        "quarter": quarter,
        "quarters": [
            {"value": one, "label": f"{quarter_name(one)} ({n} provisional)" if n else quarter_name(one)}
            for one, n in quarters.items()
        ],
        "cards": cards,
        "withoutFiles": len(without_files),
        "uncoded": sum(sample.summary.uncoded for sample in in_quarter if samples.selection.has(sample.key)),
        "unanswered": unanswered,
        "faults": samples.faults,
        "lastStands": page.last and stands(samples.archive, page.last),
        **grades_and_verdicts(in_quarter, samples.selection, best_stake, unanswered["nobody"]),
    }


def _one_verdict_at_a_time(queue: Sequence[QueueItem], begun: tuple[SampleKey, str] | None) -> list[QueueItem]:
    """The queue's order, except that within a stake each verdict's people come together, the one begun first.

    People answer faster, and slip less, when the question and its keys do not change with every picture.
    """
    ordered = []
    for _, items in groupby(queue, key=lambda item: item.stake):
        verdicts = map_reduce(items, lambda item: (item.key, item.feature))
        ordered += [item for about in sorted(verdicts, key=lambda about: about != begun) for item in verdicts[about]]
    return ordered


def _question_id(item: QueueItem) -> str:
    return f"{item.key}/{item.image}/{item.person or ''}/{item.feature}"


def _cards(samples: ReviewSamples, items: Iterable[QueueItem], tab: Tab) -> Iterator[Json]:
    """Each item as a question for the page, with its sample and picture."""
    views: dict[SampleKey, SampleView] = {}
    for item in items:
        # Another command may have changed the sample since it was queued.
        with suppress(Stale, Damaged):
            if item.key not in views:
                views[item.key] = SampleView(samples.archive, item.key)
            view = views[item.key]
            if _still_open(view, item):
                yield {
                    "id": _question_id(item),
                    "sample": view.about(),
                    "picture": view.picture(item.image),
                    "person": item.person,
                    "feature": item.feature,
                    "stake": item.stake.name.lower() if tab == "queue" else None,
                }


def _still_open(view: SampleView, item: QueueItem) -> bool:
    picture = view.pictures.get(item.image)
    if picture is None or not picture.coded:
        return False
    if item.stake == Stake.LOST_CORRECTION:
        # One answer covers all that the picture lost, so it is asked once.
        return item.feature == min((lost.feature for lost in picture.unmatched), default=None)
    return item.person is None or any(person.number == item.person for person in picture.subjects)
