"""The Jinja environment, and the names that every template can use."""

from collections.abc import Callable
from datetime import date
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup

from ourworld.domain.features import BIG_FOUR
from ourworld.domain.names import MAIN
from ourworld.results.scorecard import scorecard_of
from ourworld.results.standings import standings_of
from ourworld.scoring.grades import percent
from ourworld.site import paths, text, wording
from ourworld.site.figures import crossing_chart, figure_images, word_figures
from ourworld.site.figures.gap_chart import chart_of_models
from ourworld.site.outputs import program_version, template_cache
from ourworld.site.sentences import crossing_sentences, gap_sentences, sample_sentences, word_sentences

_HERE = Path(__file__).parent


class _Unindented(jinja2.FileSystemLoader):
    """Markdown would read indented HTML as code, and thousands of pages would carry the spaces."""

    def get_source(self, environment: jinja2.Environment, template: str) -> tuple[str, str, Callable[[], bool]]:
        source, name, fresh = super().get_source(environment, template)
        return "".join(line.lstrip(" ") for line in source.splitlines(keepends=True)), name, fresh


@jinja2.pass_context
def _url(context: jinja2.runtime.Context, target: str) -> Markup:
    return Markup(paths.relative(target, context["page"]))


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=_Unindented([_HERE / "templates", _HERE.parent]),
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup | int) else text.escape(str(value)),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        bytecode_cache=template_cache(f"ourworld-{program_version()}"),
    )
    environment.globals.update(
        url=_url, paths=paths, text=text, w=wording, percent=percent, iso_date=date.fromisoformat
    )
    environment.globals.update(say=sample_sentences, gap_sentences=gap_sentences, word_sentences=word_sentences)
    environment.globals.update(crossing_sentences=crossing_sentences, crossing_chart=crossing_chart)
    environment.globals.update(images=figure_images, word_figures=word_figures, chart_of_models=chart_of_models)
    environment.globals.update(standings_of=standings_of, scorecard_of=scorecard_of, BIG_FOUR=BIG_FOUR, MAIN=MAIN)
    return environment
