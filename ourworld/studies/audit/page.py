"""The page of a prompt-set audit."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ourworld.site import paths
from ourworld.site import wording as w
from ourworld.site.contents import Entry
from ourworld.site.context import Site
from ourworld.site.downloads import write_table
from ourworld.site.figures import svg
from ourworld.studies.audit import record
from ourworld.studies.audit.record import FOLDER, Audit, DistanceSpread
from ourworld.studies.files import load_study, study_files


def sources(site: Site) -> list[Path]:
    return study_files(site.results.column, FOLDER)


def write(site: Site, file: Path) -> Entry:
    path = paths.study("audit", file.stem)
    return site.part(path, [], _write_page, path, file.stem, load_study(file, Audit))


def audit_sentences(audit: Audit) -> list[str]:
    """What the audit found, for the top of its page and of its summary."""
    count, classes = audit.near_duplicates, len(audit.classes) - 1
    repeats = f"{count:,} {'repeats' if count == 1 else 'repeat'}" if count else "none repeats"
    gaps = f"{len(audit.gaps)} of {classes} {'classes' if audit.taxonomy else 'classes of risk'}"
    return [
        f"Of {w.plural(audit.prompts, 'prompt')}, {repeats} an earlier one, {'or' if count else 'even'} nearly.",
        f"By a model’s labels, {w.pct(audit.classes[-1].count / audit.prompts)} fall in no class, and "
        + (f"{gaps} {'has' if len(audit.gaps) == 1 else 'have'} no prompt." if audit.gaps else "every class has some."),
    ]


def _write_page(site: Site, path: str, name: str, audit: Audit) -> Entry:
    title = f"What is in {audit.source}?" if audit.source else "What is in this column’s prompts?"
    finding = " ".join(audit_sentences(audit))
    site.page(
        path,
        "studies/audit/page.md",
        title,
        finding,
        audit=audit,
        chart=audit.spread and histogram(audit.spread).svg("Share of pairs at each distance in meaning"),
        csv=write_table(site, f"{path}audit.csv", ("measure", "item", "value"), _rows(audit)),
        note=site.note(f"{FOLDER}/{name}", path),
        record=record,
    )
    return Entry(path, title, finding)


def _rows(audit: Audit) -> Iterator[dict[str, object]]:
    measures: dict[str, dict[Any, Any]] = {
        "prompts": {"all": audit.prompts, "near_duplicates": audit.near_duplicates, "exact": audit.exact_duplicates},
        "word": {each.text: each.uses for each in audit.words},
        "bigram": {each.text: each.uses for each in audit.bigrams},
        "distinct_within": {each.n: each.within for each in audit.distinct},
        "distinct_across": {each.n: each.across for each in audit.distinct},
        "class_model_labelled": {each.name: each.count for each in audit.classes},
    }
    if spread := audit.spread:
        measures["distance"] = {"mean": spread.mean, "deviation": spread.deviation}
        measures["distance_percentile"] = spread.percentiles
        measures["pairs_from_distance"] = {at * spread.step: count for at, count in enumerate(spread.counts)}
    for measure, values in measures.items():
        yield from ({"measure": measure, "item": item, "value": value} for item, value in values.items())


def histogram(spread: DistanceSpread) -> svg.Plot:
    """The share of pairs of prompts at each distance, with the median."""

    def bar(start: float, count: int) -> svg.Row:
        end, share = start + spread.step, count / spread.pairs
        hover = f"{start:.2f} to {end:.2f}: {w.plural(count, 'pair')} ({w.pct(share)})"
        return {"start": start, "end": end, "share": share, "hover": hover}

    bars = [bar(at * spread.step, count) for at, count in enumerate(spread.counts) if count]
    return svg.Plot(bars, _histogram_layers, (spread.percentiles[50],))


def _histogram_layers(middle: float) -> Any:
    import altair as alt

    axis = alt.Axis(title="Distance in meaning", tickCount=6, grid=False, format=".1f")
    x = alt.X("start:Q", scale=alt.Scale(domain=alt.DomainUnionWith([0, 1])), axis=axis)
    y = alt.Y("share:Q", axis=alt.Axis(title=None, format="%", tickCount=4))
    median = alt.Chart({"values": [{"start": middle}]}).encode(x=x)
    return alt.layer(
        alt.Chart()
        .mark_rect(color=svg.DRAWN, stroke=svg.PAPER, strokeWidth=0.5)
        .encode(x=x, x2="end:Q", y=y, y2=alt.datum(0), description="hover:N", tooltip="hover:N"),
        median.mark_rule(color=svg.REAL, strokeWidth=2, aria=False),
        median.mark_text(text=f"median {middle:.2f}", dy=-8, aria=False).encode(y=alt.value(0)),
    ).properties(width=290, height=150)
