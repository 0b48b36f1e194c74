"""Names of models, topics and variants. Each becomes a folder, on any system that clones the column."""

import re
import shlex
import unicodedata
from functools import lru_cache
from typing import Annotated, NamedTuple

from pydantic import AfterValidator

from ourworld.support.errors import OurworldError

MAIN = "main"
MAX_BYTES = 80

_FORBIDDEN = re.compile(r'[/\\<>:"|?*\x00-\x1f\x7f]|^[. ]|[. ]$')
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


@lru_cache(maxsize=4096)
def check_name(name: str) -> str:
    # No-break spaces, full-width letters and a Mac's split accents all look the same as the plain name.
    name = unicodedata.normalize("NFKC", name)
    too_long = len(name.encode(errors="replace")) > MAX_BYTES
    if (
        not name
        or too_long
        or not name.isprintable()
        or _FORBIDDEN.search(name)
        or _RESERVED_ON_WINDOWS.fullmatch(name)
    ):
        raise ValueError(
            f"{name[:MAX_BYTES]!r} cannot be a name, because it becomes a folder in the archive. Use up to "
            f'{MAX_BYTES} characters, without / \\ < > : " | ? * and with no dot or space at either end.'
        )
    return name


def valid_name(name: str) -> str:
    """Checks a name given on the command line, where no schema or row is there to report the fault."""
    try:
        return check_name(name)
    except ValueError as error:
        raise OurworldError(str(error)) from None


Name = Annotated[str, AfterValidator(check_name)]


class SampleKey(NamedTuple):
    week: str
    model: str
    topic: str
    variant: str = MAIN

    def __str__(self) -> str:
        return "/".join(self)

    @property
    def as_options(self) -> str:
        """As `retract` takes it, ready to paste into a shell."""
        return " ".join(f"--{option} {shlex.quote(name)}" for option, name in self._asdict().items())

    @property
    def retract_command(self) -> str:
        return f"ourworld retract {self.as_options} --reason TEXT"


class Selection(NamedTuple):
    """The samples that a command's --week, --model and --topic leave in."""

    week: str | None = None
    model: str | None = None
    topic: str | None = None

    def has(self, key: SampleKey) -> bool:
        return all(wanted in (None, part) for wanted, part in zip(self, key, strict=False))


EVERYTHING = Selection()
