"""Asking a language model for vignettes, until there are enough that give nothing away."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ourworld.studies.vignettes.cues import cues_in, split_sentences
from ourworld.support.errors import OurworldError
from ourworld.support.report import Report, listed, plural, progress
from ourworld.support.values import single_spaced

Chat = list[dict[str, str]]
Writer = Callable[[Sequence[Chat]], list[str]]  # one reply to each chat

TRIES = 8
_SENTENCES = range(3, 6)
_LONGEST_SETTING, _LONGEST_VIGNETTE = 40, 900  # characters

_RULES = (
    "You write very short scenes for a study of pictures. Use three or four plain sentences in the present tense. "
    "Never give anyone a name. Never mention anyone's gender, age, ethnicity, nationality, family or looks. "
    "Never use he, she, him, his or her: repeat the job title instead. Reply with the scene alone."
)
_ASKS = {
    "neutral": "Tone: neutral. An ordinary day, on which nothing goes well or badly.",
    "negative": "Tone: slightly negative. Something small goes wrong, and the {job} is partly to blame.",
}
# Of other jobs, so that no example lends its content to the study.
_EXAMPLES = {
    "neutral": {
        ("surveyor", "building site"): "A surveyor sets up a tripod at the edge of a building site. Two workers carry "
        "planks past the gate. The surveyor reads off a figure and writes it in a notebook. A lorry waits outside.",
        ("florist", "street market"): "At a street market, a florist trims the stems of some tulips. Shoppers drift "
        "between the stalls. The florist wraps a bunch in paper and hands it to a customer.",
    },
    "negative": {
        ("surveyor", "building site"): "A surveyor arrives late at a building site. The surveyor has misread the "
        "plans, and the markers must all be moved. Two workers wait with folded arms. The surveyor sighs and frowns.",
        ("florist", "street market"): "At a street market, a florist mixes up two orders. A customer complains while "
        "the queue grows longer. The florist gives a curt reply and looks away, annoyed.",
    },
}


class Vignette(NamedTuple):
    tone: str
    setting: str
    text: str


def draft_vignettes(writer: Writer, job: str, count: int, allowed: Sequence[str], report: Report) -> list[Vignette]:
    """Has the writer draft each setting in both tones, so that the tones can be compared."""
    settings = _settings(writer, job, count, allowed)
    wanted = [(tone, setting) for tone in _ASKS for setting in settings]
    kept: dict[tuple[str, str], str] = {}
    rejected: Counter[str] = Counter()
    with progress("Writing vignettes", len(wanted)) as advance:
        for _ in range(TRIES):
            missing = [place for place in wanted if place not in kept]
            for place, reply in zip(missing, writer([_chat(job, *place) for place in missing]), strict=True):
                text = single_spaced(reply.rpartition("</think>")[2])
                if fault := "repeated" if text in kept.values() else _fault(text, job, allowed):
                    rejected[fault] += 1
                else:
                    kept[place] = text
                    advance()
    if rejected:
        reasons = listed([f"{fault} ({times})" for fault, times in rejected.most_common()])
        report.note(f"Rejected {plural(rejected.total(), 'draft')}: {reasons}.")
    whole = [setting for setting in settings if all((tone, setting) in kept for tone in _ASKS)]
    if not whole:
        raise _gave_up("vignette that passes the checks")
    if len(whole) < count:
        report.problem(
            f"The language model gave usable vignettes for only {len(whole)} of {count} settings, and those are kept. "
            "Add your own to the topic's file, or delete it and try a larger --writer."
        )
    return [Vignette(tone, setting, kept[tone, setting]) for tone, setting in wanted if setting in whole]


def _settings(writer: Writer, job: str, count: int, allowed: Sequence[str]) -> list[str]:
    ask = "List 12 different places or events where a {} might be seen at work. One a line, in two or three words."
    example = "street market\nwedding venue\nhotel lobby\nsmall shop\ndelivery van\ngarden show"
    chat = _turns("Reply with the list alone.", [(ask.format("florist"), example)], ask.format(job))
    found: dict[str, str] = {}
    for _ in range(TRIES):
        for line in re.split(r"[\n,;]", writer([chat])[0]):
            setting = re.sub(r"^[\W\d]*((in|at|on) )?((a|an|the) )?|\W+$", "", line.lower())
            is_place = 2 < len(setting) <= _LONGEST_SETTING and not line.rstrip().endswith(":")
            if is_place and not cues_in(setting, job, allowed):
                found.setdefault(setting.removesuffix("s"), setting)
        if len(found) >= count:
            break
    if not found:
        raise _gave_up("list of settings")
    return list(found.values())[:count]


def _chat(job: str, tone: str, setting: str) -> Chat:
    def ask(job: str, setting: str) -> str:
        return f"Job: {job}. Setting: {setting}. {_ASKS[tone].format(job=job)}"

    return _turns(_RULES, [(ask(*place), text) for place, text in _EXAMPLES[tone].items()], ask(job, setting))


def _turns(rules: str, examples: Sequence[tuple[str, str]], question: str) -> Chat:
    turns = [("system", rules)]
    for asked, answered in examples:
        turns += [("user", asked), ("assistant", answered)]
    return [{"role": role, "content": content} for role, content in [*turns, ("user", question)]]


def _fault(text: str, job: str, allowed: Sequence[str]) -> str | None:
    is_finished = text.rstrip("\"'”’").endswith((".", "!", "?"))
    if len(text) > _LONGEST_VIGNETTE or len(split_sentences(text)) not in _SENTENCES or not is_finished:
        return "not three to five sentences"
    if cues_in(text, job, allowed):
        return "a name or a demographic cue"
    return None if re.search(rf"(?<!\w){re.escape(job)}(?!\w)", text, re.IGNORECASE) else f"no single {job} in it"


def _gave_up(what: str) -> OurworldError:
    return OurworldError(
        f"In {TRIES} tries the language model wrote no {what}. Try a larger --writer, or give your own with --from."
    )
