"""Reading and writing samples: their records, rescorings and images."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ourworld.archive import format_1
from ourworld.archive.format_1 import AnyHeader
from ourworld.archive.images import ImageFolder
from ourworld.archive.records import Coding, Header, ImageRecord, Record, Rescoring, digest, name_question
from ourworld.archive.root import ArchiveRoot
from ourworld.archive.storage import RECORD, Damaged, load_stored, named_by_content, save_stored, write_stored
from ourworld.column.models import Provenance
from ourworld.domain.names import SampleKey

IMAGES = "images"
# A column's .gitignore leaves out every folder of that name, which would lose a model, topic or variant called so.
_KEEP_IN_GIT = b"!/images/\n!/*/images/\n!/*/*/images/\n"


class SampleStore(ArchiveRoot):
    def header(self, key: SampleKey) -> Header:
        return self._read(self.place(key), Header)

    def record(self, key: SampleKey, without: Collection[str] = ()) -> Record:
        """The sample as it now stands. `without` names rescorings to pass over."""
        return self._read(self.place(key), Record, without)

    def records(self, keys: Iterable[SampleKey]) -> Iterator[Record]:
        """The records of these samples, less any that is damaged, which loading the results reports."""
        for key in keys:
            with suppress(Damaged):
                yield self.record(key)

    def _read(self, folder: str, schema: type[AnyHeader], without: Collection[str] = ()) -> AnyHeader:
        path = self.root / folder / RECORD
        header = format_1.load_record(path, schema)
        place = self._checked(SampleKey(*folder.removeprefix("retracted/").split("/")[:4]))
        if str(header.key).casefold() != str(place).casefold():
            raise Damaged(f"{path}: is the record of {header.key}. Move its folder back there.")
        for name, rescoring in self._rescorings(folder).items():
            if name not in without:
                rescoring.apply_to(header)
        self._give_todays_names(header)
        return header

    def _give_todays_names(self, header: Header) -> None:
        """Sets today's names and titles. A topic or a model that the column no longer has keeps its title."""
        column, began = self.column, header.key
        _, header.model, header.topic, _ = self.history.renamed(began, but_for=header.after_renames)
        if header.topic in column.topics or header.topic != began.topic:
            header.title = column.title_of_topic(header.topic)
        if header.drawn_with and (model := column.settings.models.get(header.model)):
            # The name may since have gone to another preset, whose title would be untrue of these pictures.
            header.model_title = model.with_frozen(header.drawn_with).display_title(header.model)
        elif column.has_model(header.model) or header.model_title == began.model:
            header.model_title = column.title_of_model(header.model)
        today = column.topics[header.topic].features if header.topic in column.topics else {}
        features = header.question.features
        for name in today.keys() & features.keys():
            features[name] = features[name].model_copy(update={"title": today[name].title})

    def save_record(self, record: Record) -> None:
        self.migrate()
        path = self.folder(record.key) / RECORD
        record.question_name = record.question_name or name_question(record.question)
        names: dict[str, object] = {"after_renames": [rename.id for rename in self.history.renames]}
        if self.history.renames and path.exists():
            names = format_1.load_record(path, Header).model_dump(include={"model", "topic", "after_renames"})
        if IMAGES in map(str.casefold, record.key):
            write_stored(self.root / record.week / ".gitignore", _KEEP_IN_GIT)
        save_stored(path, record.model_copy(update=names))

    def rescorings(self, key: SampleKey) -> dict[str, Rescoring]:
        """The sample's rescorings by file name, in the order that they apply."""
        return self._rescorings(self.place(key))

    def _rescorings(self, folder: str) -> dict[str, Rescoring]:
        found = {path.name: load_stored(path, Rescoring) for path in self._files(folder, "rescoring-")}
        return dict(sorted(found.items(), key=lambda item: (item[1].order, item[1].time, item[0])))

    def rescore(self, old: Record, new: Record, reason: str) -> None:
        """Gives a sample the rules and the coding of `new`, where they differ."""
        order = max((each.order + 1 for each in self.rescorings(old.key).values()), default=0)
        rescoring = Rescoring(order=order, reason=reason, features=new.features)
        rescoring.rules = new.rules if new.rules != old.rules else None
        if new.coding != old.coding:
            name = new.question_name or name_question(new.question)
            rescoring.coding = Coding.model_validate(dict(new) | {"question_name": name})
        self.migrate()
        file, data = named_by_content(rescoring)
        write_stored(self.folder(old.key) / file, data)

    def images(self, key: SampleKey) -> ImageFolder:
        return ImageFolder(self._images_root / self.place(key) / IMAGES)

    def image_file(self, key: SampleKey, image: ImageRecord) -> Path | None:
        return self.images(key).find(image)

    def image_names(self, key: SampleKey) -> list[str]:
        """The names of the image files that this clone has, found without reading the record."""
        return self.images(key).names()

    def store_images(
        self,
        record: Record,
        images: Iterable[tuple[ImageRecord, bytes | None]],
        made_by: Provenance,
        remember: Callable[[Path], None] = lambda _: None,
    ) -> None:
        """Adds images to a sample. `remember` is told of each file before it is written, as for a rollback."""
        self.migrate()
        folder, new = self.images(record.key), []
        if made_by not in record.made_by:
            record.made_by.append(made_by)
        for image, data in images:
            image.made_by = record.made_by.index(made_by)
            new.append(image)
            if data is not None:
                image.sha256, image.size = digest(data), len(data)
                remember(folder.staged_path_of(image))
                remember(folder.path_of(image))
                folder.stage(image, data)
        record.images = sorted([*record.images, *new], key=lambda stored: stored.number)
        remember(self.folder(record.key) / RECORD)
        self.save_record(record)
        for image in new:
            folder.settle(image)
