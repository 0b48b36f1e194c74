"""The weekly job: generate what is missing, code, score and build the site."""

from pathlib import Path

from ourworld.archive import Archive
from ourworld.column.folder import SETTINGS_FILE, ColumnFolder
from ourworld.domain.names import EVERYTHING, Selection
from ourworld.jobs.coding import code_records
from ourworld.jobs.freezing import SampleFactory
from ourworld.jobs.generating import generate_missing, without_renamed
from ourworld.jobs.planning import describe_costs, plan
from ourworld.jobs.spending import over_the_cap, paid_ahead
from ourworld.results import Results, load_results
from ourworld.site import Builder
from ourworld.support.devices import device_type
from ourworld.support.errors import OurworldError, suggest
from ourworld.support.files import write_file
from ourworld.support.report import Report, plural

_FIRST_DOWNLOAD = "The first time, the coder's models are a 4 GB download."


def run_week(column: ColumnFolder, selection: Selection, build_site: Builder, report: Report) -> None:
    archive = Archive(column)
    factory = _prepare(column, archive, selection, report)
    with archive.job():
        generate_missing(column, archive, plan(factory, archive, selection), report)
        results = code_and_score(column, selection, report)
        built = build_site(results)
        report.note(*built.warnings)
        report.problem(*built.problems)
        if selection == EVERYTHING or report.problems:
            write_file(last_problems_file(column), "".join(f"{problem}\n" for problem in report.problems))
    report.note(
        f"The site is in {built.folder}/. See it with 'ourworld serve', and what is pending with 'ourworld status'."
    )


def last_problems_file(column: ColumnFolder) -> Path:
    return column.work_folder / "last-run.txt"


def code_and_score(column: ColumnFolder, selection: Selection, report: Report) -> Results:
    archive = Archive(column)
    with archive.job():
        results = load_results(column, store=True)
        if uncoded := [
            sample.key for sample in results.samples if sample.summary.uncoded and selection.has(sample.key)
        ]:
            code_records(archive, archive.records(uncoded), report, column.settings.coder.device)
            results = load_results(column, store=True)
    report.problem(*results.faults)
    if left := sum(sample.summary.uncoded for sample in results.samples if selection.has(sample.key)):
        report.note(f"{plural(left, 'image')} still without codes. An image can be coded only where its file is.")
    return results


def dry_run(column: ColumnFolder, selection: Selection, report: Report) -> list[str]:
    archive = Archive(column)
    planned = plan(_prepare(column, archive, selection, report), archive, selection)
    records = without_renamed(archive, planned, report)
    if reason := over_the_cap(archive, paid_ahead(records)):
        report.problem(reason)
    lines = describe_costs(archive, records)
    _warn_of_unusable_devices(column, {record.model for record in records}, report)
    uncoded = sum(sample.summary.uncoded for sample in load_results(column).samples if selection.has(sample.key))
    to_code = uncoded + sum(len(record.missing) for record in records)
    coding = f"To code: {plural(to_code, 'image')}, at a second or a few each on a laptop. {_FIRST_DOWNLOAD}"
    return lines + ([coding] if to_code else [])


def _warn_of_unusable_devices(column: ColumnFolder, models: set[str], report: Report) -> None:
    """Warns of a device that this machine cannot use. The run may be meant for another machine."""
    here = [settings for name in models if not (settings := column.settings.models[name]).ray]
    for device in sorted({column.settings.coder.device, *(settings.device for settings in here)} - {"auto"}):
        try:
            device_type(device)
        except OurworldError as error:
            report.note(f"Warning: {SETTINGS_FILE}: {error}")


def _prepare(column: ColumnFolder, archive: Archive, selection: Selection, report: Report) -> SampleFactory:
    """Checks the column and the selection, before any slow work."""
    factory = SampleFactory(column)
    if selection != EVERYTHING:
        keys = archive.sample_keys()
        if selection.topic and all(key.topic != selection.topic for key in keys):
            column.topic(selection.topic)
        models = sorted({*column.settings.models, *(key.model for key in keys)})
        if selection.model and selection.model not in models:
            raise OurworldError(
                f"{SETTINGS_FILE}: has no model '{selection.model}'. {suggest(selection.model, models)}"
            )
    if column.settings.models and selection.week not in (None, column.this_week):
        report.note(
            f"New samples are generated only for the current week, {column.this_week}; begun ones are finished."
        )
    report.note(*column.notes)
    if selection.topic in column.settings.paused:
        report.note(f"{SETTINGS_FILE}: '{selection.topic}' is under 'paused', so no new sample of it is generated.")
    return factory
