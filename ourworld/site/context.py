"""What every page is written with: the results arranged for look-up, the templates, grids and notes."""

import os
import re
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar
from urllib.parse import quote, urlsplit

from markupsafe import Markup
from more_itertools import map_reduce

from ourworld.archive.records import digest
from ourworld.column.settings import Settings
from ourworld.domain.names import MAIN, SampleKey
from ourworld.results import Results, Sample
from ourworld.results.findings import features_in_order
from ourworld.results.sample import main_samples
from ourworld.results.trends import Series, series_of
from ourworld.site import paths, previews, text, wording
from ourworld.site.grids import Gallery, Grid
from ourworld.site.notes import NOTE, find_notes, prose_html, read_note, source_state
from ourworld.site.outputs import Outputs, kept, key_of, program_version
from ourworld.site.own_files import link_target
from ourworld.site.sheets import SHARP_SHEET, ContactSheet, encode
from ourworld.site.templating import templates
from ourworld.support.images import open_image

Facts = TypeVar("Facts")
Arguments = ParamSpec("Arguments")

_NOTE_PICTURE_SIZE, _NOTE_PICTURE_LIMIT = 1400, 150_000


@dataclass(frozen=True)
class Site:
    """The results that a page may show. Each part of the site is handed one that holds only its own samples."""

    results: Results
    outputs: Outputs
    sheets: dict[SampleKey, ContactSheet]
    notes: dict[str, Path]
    _worked_out: dict[Hashable, Any] = field(default_factory=dict)

    def part(
        self,
        name: str,
        samples: Sequence[Sample],
        make: Callable[Concatenate["Site", Arguments], Facts],
        /,
        *arguments: Arguments.args,
        **named: Arguments.kwargs,
    ) -> Facts:
        """Calls `make` with a site of just these samples, unless nothing that it was given or read has changed.

        Every page and file is written inside a part. What `make` returns is remembered, so must be plain JSON.
        """
        if getattr(make, "__closure__", None):
            raise TypeError(f"{name}: give a plain function and its arguments, so that a change in them is noticed")
        own = self._only(samples)
        return self.outputs.part(name, self._inputs(own, arguments, named), partial(make, own, *arguments, **named))

    def stands(self, name: str, samples: Sequence[Sample], /, *arguments: object) -> bool:
        """Whether `part` would have nothing to do."""
        return self.outputs.stands(name, self._inputs(self._only(samples), arguments, {}))

    def _inputs(self, own: "Site", *given: object) -> object:
        fingerprints = [sample.fingerprint for sample in own.results.samples]
        return self._common, fingerprints, own.sheets, own.results.retractions, given

    def index(self, path: str, template: str, title: str, description: str, **values: Any) -> None:
        """A page that shows only the values given."""
        self.part(path, [], Site.page, path, template, title, description, **values)

    def reads(self, path: Path) -> Path:
        """Notes that the page depends on this file or folder of the column, and returns it."""
        self.outputs.reads(os.path.relpath(path, self.results.column.root))
        return path

    @property
    def settings(self) -> Settings:
        return self.results.column.settings

    @property
    def _common(self) -> str:
        """Stands for what any page may depend on. A model's settings reach a page only through its samples."""
        if "common" not in self._worked_out:
            settings = self.settings.model_dump(exclude={"models", "paused", "schedule"})
            self._worked_out["common"] = key_of((program_version(), settings))
        return str(self._worked_out["common"])

    @cached_property
    def main(self) -> list[Sample]:
        return main_samples(self.results.samples)

    @cached_property
    def weeks(self) -> dict[str, list[Sample]]:
        return map_reduce(self.results.samples, lambda sample: sample.key.week)

    @cached_property
    def quarters(self) -> dict[str, list[Sample]]:
        return map_reduce(self.results.samples, lambda sample: sample.quarter)

    @cached_property
    def topics(self) -> dict[str, list[Sample]]:
        return map_reduce(self.results.samples, lambda sample: sample.key.topic)

    @cached_property
    def models(self) -> dict[str, list[Sample]]:
        return map_reduce(self.results.samples, lambda sample: sample.key.model)

    def once(self, work: Callable[..., Facts], samples: Sequence[Sample], *arguments: Hashable) -> Facts:
        """`work(samples, *arguments)`, worked out only once in a build however many pages ask."""
        key = (work, tuple(sample.key for sample in samples), arguments)
        if key not in self._worked_out:
            self._worked_out[key] = work(samples, *arguments)
        found: Facts = self._worked_out[key]
        return found

    def kept(self, name: str, samples: Sequence[Sample], work: Callable[..., Facts], /, *arguments: Hashable) -> Facts:
        """Calls `work` with a site of just these samples, unless an earlier build did and none has changed since.

        A page of the whole archive thus need not read the whole archive. `work` writes nothing, and returns plain JSON.
        """
        inputs = ([sample.fingerprint for sample in samples], arguments)
        return kept(self.results.column.work_folder, name, inputs, lambda: work(self._only(samples), *arguments))

    def _only(self, samples: Sequence[Sample]) -> "Site":
        retractions = self.results.retractions if samples is self.results.samples else []
        results = replace(self.results, samples=list(samples), retractions=retractions)
        return replace(self, results=results, sheets={sample.key: self.sheets[sample.key] for sample in samples})

    def series(self, topic: str, model: str) -> dict[str, Series]:
        """By feature, the headline first."""
        samples = [each for each in self.topics[topic] if each.key.model == model and each.key.variant == MAIN]
        features = features_in_order(samples[::-1])
        return {name: found for name in features if (found := self.once(series_of, samples, name))}

    def topic_title(self, topic: str) -> str:
        return self.topics[topic][-1].header.title

    def model_title(self, model: str) -> str:
        return self.models[model][-1].header.model_title

    def page(
        self,
        /,
        path: str,
        template: str,
        title: str,
        description: str,
        *,
        preview: Sequence[Sample] | None = (),
        **values: Any,
    ) -> None:
        """The link preview shows pictures from `preview`, by its first model. With None, it is the column's own."""
        image = paths.ASSETS + paths.PREVIEW
        if preview is not None:
            image = (path or paths.RESULTS) + paths.PREVIEW
            self._write_preview(image, title, description, preview)
        address = self.settings.site.url
        markdown = (
            templates()
            .get_template(template)
            .render(
                site=self,
                page=path,
                title=title,
                description=text.shorten(description, 300),
                image=address + image if address else paths.relative(image, path),
                **values,
            )
        )
        self.outputs.write(f"{path}index.md", markdown)

    def gallery(self, samples: Iterable[Sample], only: Collection[int] | None = None) -> Gallery:
        """A grid for each sample that has pictures, or for just those with the given numbers."""
        gallery = Gallery()
        for sample in samples:
            if sample.header.kind != "tally":
                gallery.add(sample, self.results.pictures(sample), self.sheets[sample.key], only)
        return gallery

    def strip(self, sample: Sample, count: int) -> list[Grid]:
        """A grid of the first pictures that may be shown; or no grid, when there are none."""
        numbers = self.sheets[sample.key].numbers[:count]
        return self.gallery([sample], only=numbers).grids if numbers else []

    def macros(self, template: str, page: str, **values: Any) -> Any:
        """A template's macros, to be called from Python for this page."""
        return templates().get_template(template).make_module({"site": self, "page": page, **values})

    def note(self, name: str, page: str) -> Markup | None:
        self.outputs.reads(NOTE + name.casefold())
        file, folder = self.notes.get(name.casefold()), self.results.column.root / "notes"
        # A week's note is written for that week's page, and is shown on the front page too.
        own_page = paths.week(name) if page == paths.HOME else page
        return self.prose(read_note(file), file, folder, page, own_page) if file else None

    def prose(self, markdown: str, file: Path, folder: Path, page: str, written_for: str | None = None) -> Markup:
        """The columnist's Markdown as HTML. Its pictures, from `folder`, are published, and its links are noted."""

        def publish_picture(picture: Path) -> str:
            image = open_image(self.reads(picture))
            image.thumbnail((_NOTE_PICTURE_SIZE, _NOTE_PICTURE_SIZE))
            data = encode(image, _NOTE_PICTURE_LIMIT)
            target = f"{paths.ASSETS}notes/{key_of(data)}.webp"
            self.outputs.write(target, data)
            return paths.relative(target, page)

        def relink(link: str) -> str:
            target = link_target(link, written_for or page)
            if target is None or link.startswith("/"):
                return link
            address = urlsplit(link)
            slash = "/" if address.path.endswith("/") and target else ""
            if folder.name == paths.ARTICLES.rstrip("/") and re.fullmatch(r"(\./)?[^/]+\.md", address.path):
                target, slash = paths.article(Path(target).stem), ""  # another article, by the name of its file
            self.outputs.links_to(target, file)
            return address._replace(path=quote(paths.relative(target + slash, page))).geturl()

        return prose_html(markdown, file, folder, publish_picture, relink, self.outputs.warnings)

    def _write_preview(self, file: str, title: str, finding: str, samples: Sequence[Sample]) -> None:
        """With pictures by the first sample's model, and a caption that says whose they are.

        They are cut from a published sheet, so a preview can show nothing that the site does not.
        """
        own = ((each, self.sheets[each.key]) for each in samples if each.key.model == samples[0].key.model)
        sample, sheet = next(((each, sheet) for each, sheet in own if sheet.enlarged and sheet.numbers), (None, None))
        pixels, caption = b"", ""
        if sample:
            pixels = (self.outputs.docs / paths.pictures(sample.key) / SHARP_SHEET).read_bytes()
            caption = f"{sample.header.model_title}: {wording.quoted_prompt(sample.header, 200)}"

        def write() -> None:
            tiles = sheet.cut(open_image(pixels), previews.TILES) if sheet else []
            self.outputs.write(file, previews.preview(self.settings.title, title, finding, tiles, caption))

        self.outputs.part(file, (self._common, title, finding, caption, sheet, digest(pixels)), write)


def open_site(results: Results, memory: Path | None = None) -> Site:
    """A site that writes into the column's docs/, with no contact sheets yet. `memory` notes its parts."""
    root, notes = results.column.root, find_notes(results.column.root)
    outputs = Outputs(root / "docs", memory, partial(source_state, root, notes))
    return Site(results, outputs, dict.fromkeys(results.by_key, ContactSheet([], 1, False)), notes)
