"""The calls about what a word of the prompt does, in one quarter."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from markupsafe import Markup

from ourworld.domain.names import MAIN
from ourworld.results import Sample
from ourworld.results.sample import main_samples
from ourworld.results.word_studies import Study, outside_studies, studies_of
from ourworld.results.words import PAGE_COLUMNS, WordFinding, by_word, contrasts_of, ranked, swaps_of, variant_findings
from ourworld.site import paths
from ourworld.site.articles.pinning import Caller, Name, Pinned, Placed, Slot
from ourworld.site.sentences import word_sentences
from ourworld.support.errors import OurworldError, suggest


@dataclass(frozen=True)
class _Family:
    """Words whose comparisons are corrected together: one study's, or all those outside a study."""

    name: str
    study: Study | None = field(compare=False)
    samples: list[Sample] = field(compare=False)
    words: dict[str, list[Sample]] = field(compare=False)  # the samples that try each, by its name in lower case

    def __call__(self, samples: Sequence[Sample]) -> list[WordFinding]:
        return self.study.findings(samples) if self.study else variant_findings(samples)


def _of_a_word(show: Callable[[Slot, list[WordFinding]], str]) -> Caller:
    """A call that shows the findings of a word's strongest contrast."""

    def call(
        pinned: Pinned, word: str, *, against: Name = None, model: Name = None, study: Name = None, quarter: Name = None
    ) -> Placed:
        keys = pinned.in_quarter(quarter, variant=None)
        only = model and pinned.narrowed(keys, "model", model)[0].model
        every, history = list(_families(pinned, pinned.samples(keys))), pinned.results.archive.history
        families = [each for each in every if not study or study in history.former_names("topic", each.name)]
        if not families:
            names = [each.name for each in every if each.name]
            raise OurworldError(f"no word study '{study}' has results in that quarter. {suggest(study or '', names)}")
        family = next((each for each in families if word.casefold() in each.words), None)
        if family is None:
            words = sorted({name for each in families for name in each.words})
            raise OurworldError(f"the word '{word}' was not tried in that quarter. {suggest(word, words)}")
        tried = {sample.key for sample in family.words[word.casefold()] if only in (None, sample.key.model)}

        def draw(slot: Slot) -> str:
            own = by_word(slot.site.once(family, slot.samples)).get(word.casefold(), [])
            findings = [each for each in own if only in (None, each.comparison.model)]
            chosen = [each for each in findings if against is None or each.against.casefold() == against.casefold()]
            if findings and not chosen:
                others = dict.fromkeys(each.against for each in findings if each.against)
                raise OurworldError(f"'{word}' was not set against '{against}'. {suggest(against or '', others)}")
            return show(slot, contrasts_of(chosen)[0]) if chosen else ""

        spellings = family.study.file.entry_of.values() if family.study else ()
        name = next((each for each in spellings if each.casefold() == word.casefold()), word)
        varied = {key[:3] for key in keys if key.variant != MAIN}
        absent = [key for key in keys if key not in pinned.results.by_key and key[:3] in varied]
        return Placed(
            # Its interval allows for every word that was tried beside it, so it rests on them all.
            sorted([*(sample.key for sample in family.samples), *absent]),
            draw,
            lambda sample, change: change.what == "count" and sample.key in tried,
            paths.word_study(family.name, name) if family.study else paths.word(word),
            family.study,
        )

    return call


def _pictures(slot: Slot, findings: list[WordFinding]) -> Markup:
    return Markup(slot.macros("differences.html").paired(ranked(findings)[0]))


def _chart(slot: Slot, findings: list[WordFinding]) -> Markup:
    csv = slot.table(PAGE_COLUMNS, (each.row() | {"variant": each.word} for each in findings))
    return Markup(slot.macros("differences.html").contrast(findings, word_sentences.weeks_tried(findings), csv))


def _families(pinned: Pinned, samples: list[Sample]) -> Iterable[_Family]:
    studies = studies_of(pinned.results.column)
    swaps = list(swaps_of(outside_studies(studies, samples)))
    words: dict[str, list[Sample]] = {}
    for pair, *both in swaps:
        for word in filter(None, both):
            words.setdefault(word.casefold(), []).extend(pair)
    varied = {sample.key: sample for pair, _, _ in swaps for sample in pair}
    yield _Family("", None, [varied[key] for key in sorted(varied)], words)
    for study in studies:
        own = [sample for sample in study.own(samples) if not sample.header.screening]
        plain, words = main_samples(own), {}
        for sample in own:
            if entry := study.file.entry_of.get(sample.key.variant):
                words.setdefault(entry.casefold(), list(plain)).append(sample)
        if own:
            yield _Family(study.name, study, own, words)


WORDS = {"word_finding": _of_a_word(lambda slot, findings: " ".join(word_sentences.word_answers(findings)[:2]))}
FIGURES = {"word_pictures": _of_a_word(_pictures), "word_chart": _of_a_word(_chart)}
