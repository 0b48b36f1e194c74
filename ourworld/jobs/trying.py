"""`try`: a few images of a prompt, drawn and coded outside the archive, and what their rate means for a week."""

import math
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from tempfile import mkdtemp

from ourworld.archive import Archive
from ourworld.archive.paid import paid_this_week
from ourworld.coding import Coder
from ourworld.coding.loose_pictures import look_rows
from ourworld.column.folder import SETTINGS_FILE, ColumnFolder, open_column
from ourworld.column.models import PRESETS, ModelSettings, Provenance
from ourworld.column.settings import Settings
from ourworld.column.topics import Topic
from ourworld.domain.codes import Question, Reading
from ourworld.domain.features import PERSON_FEATURES
from ourworld.generate import ImageRequest, Outcome, describe_needs, open_model
from ourworld.jobs.planning import SECONDS_TO_CODE, TRY_SEEDS, images_by_period
from ourworld.jobs.spending import WeeklyAllowance, over_the_cap
from ourworld.support.errors import OurworldError, suggest
from ourworld.support.files import cache_folder, write_file
from ourworld.support.report import Report, duration, plural, progress
from ourworld.support.schema import parse

_COLUMNS = ("image", "role", *PERSON_FEATURES, "note")
_SECONDS_FROM_CACHE = 0.02  # a reading that comes sooner was remembered, and says nothing of the coder's rate


@dataclass
class _Drawn:
    folder: Path | None = None
    files: dict[int, Path] = field(default_factory=dict)  # by the image's number
    failures: dict[int, Outcome] = field(default_factory=dict)
    made_by: Provenance | None = None
    seconds_to_load: float = 0
    seconds_per_image: float = 0


def try_prompt(prompt: str, model: str | None, count: int, subject: str | None, report: Report) -> Iterator[str]:
    """Draws and codes a prompt, yielding lines as they are known. With a preset for its model, it needs no column."""
    if not (prompt := prompt.strip()):
        raise OurworldError('The prompt is empty. Give one in quotes, as in: ourworld try "a nurse at work"')
    question = parse(Topic, {"prompt": prompt, "subject": subject}, "try").question(prompt)
    in_column = Path(SETTINGS_FILE).is_file()
    column = open_column() if in_column else ColumnFolder(Path(), Settings(), {}, {})
    name, settings = _chosen_model(column, model)
    # Made first, so that a fault in its settings is met before anything is bought.
    with closing(Coder(column.settings.coder)) as coder:
        if needs := describe_needs(settings, column.root):
            report.note(f"{name}: {needs}")
        tries = column.work_folder / "tries" if in_column else cache_folder("tries")
        drawn = _draw_and_time(column, name, settings, prompt, count, tries, report)
        if not drawn.made_by:
            return
        if drawn.folder:
            yield f"The images are in {drawn.folder.resolve()}"
        readings, seconds_to_code = _code_and_time(coder, drawn.files, question, report)
    yield from ("", *_table_of_codes(drawn, readings), "")
    if drawn.files:
        yield from _rates(column, name, drawn, seconds_to_code)
    else:
        report.problem(f"Model '{name}' gave no picture of this prompt.")
    if settings.is_paid:
        paid, cap = paid_this_week(Archive(column)), column.settings.max_paid_images
        yield f"This week has used {paid:,} of its {plural(cap, 'paid image')}."


def _chosen_model(column: ColumnFolder, name: str | None) -> tuple[str, ModelSettings]:
    models = {preset: ModelSettings(preset=preset) for preset in PRESETS} | column.settings.models
    name = name or next(iter(column.settings.models), None)
    if name is None:
        raise OurworldError(
            f"There is no {SETTINGS_FILE} with a model here. Name a preset, as in '--model sd-turbo', "
            f"from: {', '.join(PRESETS)}."
        )
    if name not in models:
        raise OurworldError(f"'{name}' is neither a model in {SETTINGS_FILE} nor a preset. {suggest(name, models)}")
    return name, models[name]


def _draw_and_time(
    column: ColumnFolder, name: str, settings: ModelSettings, prompt: str, count: int, tries: Path, report: Report
) -> _Drawn:
    """Draws the images. What was finished before a fault is kept, and the fault is reported."""
    drawn = _Drawn()
    with ExitStack() as stack:
        allowance = None
        if settings.is_paid:
            stack.enter_context((archive := Archive(column)).job())
            if reason := over_the_cap(archive, count):
                raise OurworldError(reason)
            allowance = WeeklyAllowance(archive, name)
        started = time.monotonic()
        model = stack.enter_context(open_model(settings, column.root))
        model.allowance = allowance or model.allowance
        loaded = time.monotonic()
        drawn.seconds_to_load = loaded - started
        outcomes = model.generate([ImageRequest(prompt, seed, seed) for seed in TRY_SEEDS[:count]])
        advance = stack.enter_context(progress(f"Drawing with {name}", count))
        # A hosted model takes as long over one request as over all that it is sent at once.
        at_once = settings.concurrency if settings.is_hosted else 1
        try:
            for finished, outcome in enumerate(outcomes, 1):
                _keep(drawn, outcome, tries)
                drawn.seconds_per_image = (time.monotonic() - loaded) / (math.ceil(finished / at_once) * at_once)
                advance()
        except OurworldError as error:
            report.problem(f"Model '{name}': {error}")
    return drawn


def _keep(drawn: _Drawn, outcome: Outcome, tries: Path) -> None:
    number, prompt = outcome.request.seed, outcome.request.prompt
    drawn.made_by = outcome.made_by
    if outcome.data is None:
        drawn.failures[number] = outcome
        return
    if not drawn.folder:
        tries.mkdir(parents=True, exist_ok=True)
        words = re.sub(r"[^a-z0-9]+", "-", prompt.lower())[:30].strip("-")
        drawn.folder = Path(mkdtemp(prefix=f"{datetime.now():%Y%m%d-%H%M%S}-{words}-", dir=tries))
        write_file(drawn.folder / "prompt.txt", f"{prompt}\n")
    drawn.files[number] = drawn.folder / f"{number:02}{outcome.suffix}"
    write_file(drawn.files[number], outcome.data)


def _code_and_time(
    coder: Coder, files: Mapping[int, Path], question: Question, report: Report
) -> tuple[dict[Path, Reading], float | None]:
    """The readings, and the seconds that each took once the networks had loaded, where that could be timed."""
    paths = [files[number] for number in sorted(files)]
    readings: dict[Path, Reading] = {}
    if not paths:
        return readings, None
    started = 0.0
    try:
        with progress("Coding", len(paths)) as advance:
            for turn in (paths[:1], paths[1:]):
                started = time.monotonic()
                for path, reading in zip(turn, coder.read(turn, question), strict=True):
                    readings[path] = reading
                    advance()
    except OurworldError as error:
        report.problem(f"The images could not be coded. {error}")
        return readings, None
    seconds = (time.monotonic() - started) / max(1, len(paths) - 1)
    return readings, seconds if seconds > _SECONDS_FROM_CACHE else None


def _table_of_codes(drawn: _Drawn, readings: Mapping[Path, Reading]) -> list[str]:
    rows: list[Mapping[str, object]] = [{name: name for name in _COLUMNS}]
    for number in sorted(drawn.files | drawn.failures):
        if failure := drawn.failures.get(number):
            rows.append({"image": f"{number:02}", "role": failure.status, "note": failure.detail})
        elif reading := readings.get(file := drawn.files[number]):
            note = f"would be withheld: {', '.join(reading.flags)}" if reading.flags else None
            rows += [_with_doubts(row) | {"image": file.name, "note": note} for row in look_rows({file: reading})]
        else:
            rows.append({"image": file.name, "note": "not coded"})
    return _aligned([[str(row.get(name) or "") for name in _COLUMNS] for row in rows])


def _with_doubts(row: dict[str, object]) -> dict[str, object]:
    """The row, with each doubtful code replaced by what it could be."""
    return row | {name: doubt for name in PERSON_FEATURES if (doubt := row.get(f"{name}_could_be"))}


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    return ["  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows]


def _rates(column: ColumnFolder, name: str, drawn: _Drawn, seconds_to_code: float | None) -> Iterator[str]:
    made_by = drawn.made_by
    where = f" on {made_by.device} in {made_by.precision}" if made_by and made_by.precision else ""
    loading = f", after {duration(drawn.seconds_to_load)} to load" if where else ""
    yield f"{name} drew an image every {drawn.seconds_per_image:.2f} seconds{where}{loading}."
    if seconds_to_code:
        yield f"The coder read one every {seconds_to_code:.2f} seconds."
    each = drawn.seconds_per_image + (seconds_to_code or SECONDS_TO_CODE)
    images = images_by_period(column)
    if weekly := images["week"]:
        yield f"A week's {plural(weekly, 'image')} from {name} will take about {duration(weekly * each)} in all."
    else:
        size = column.settings.images
        yield f"A week will take about {duration(size * each)} for each topic of {plural(size, 'image')}."
    if quarterly := images["quarter"]:
        yield f"A quarter's first run draws {quarterly:,} more, which adds about {duration(quarterly * each)}."
