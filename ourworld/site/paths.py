"""Where everything lives on the site. A page is a folder, so a relative link is the same before and after building."""

import hashlib
import re
from collections.abc import Sequence
from functools import cache

from ourworld.domain.names import MAIN, SampleKey
from ourworld.domain.weeks import quarter_of

HOME = ""
RESULTS = "results/"
ARTICLES = "articles/"
ARTICLE_LIST = "results/articles/"
WEEKS = "results/weeks/"
TOPICS = "results/topics/"
QUARTERS = "results/quarters/"
MODELS = "results/models/"
COMPARISONS = "results/compare/"
WORDS = "results/words/"
WORD_STUDIES = "results/word-studies/"
WRITING = "results/writing/"
STUDIES = "results/studies/"
TRACKING = "results/80-20/"
METHOD = "results/method/"
SOURCES = "results/sources/"
CORRECTIONS = "results/corrections/"
DATA = "results/data/"
FEED = "results/feed.xml"
ASSETS = "results/assets/"
THEME = "results/.theme/"
PREVIEW = "preview.jpg"

_FIT_FOR_A_URL = re.compile(
    r"(?!.*\.(md|markdown|mdown|mkdn?|html|jpg)$)[a-z0-9][a-z0-9._-]*", re.IGNORECASE | re.ASCII
)


@cache
def slug(name: str) -> str:
    """Depends on nothing but the name, so an address never changes."""
    if _FIT_FOR_A_URL.fullmatch(name):
        return name
    readable = "-".join(re.findall("[a-z0-9]+", name.lower()))[:40]
    return f"{readable}-{hashlib.sha256(name.encode()).hexdigest()[:6]}".lstrip("-")


def article(name: str) -> str:
    return f"{ARTICLES}{slug(name)}/"


def week(name: str) -> str:
    return f"{WEEKS}{name}/"


def evidence(key: SampleKey) -> str:
    """The page on which a sample's pictures stand beside the other models'."""
    page = f"{week(key.week)}{slug(key.topic)}/"
    return page if key.variant == MAIN else f"{page}variant/{slug(key.variant)}/"


def variants(key: SampleKey) -> str:
    return f"{week(key.week)}{slug(key.topic)}/variants/"


def pictures(key: SampleKey) -> str:
    return f"{evidence(key)}pictures/{slug(key.model)}/"


def topic(name: str) -> str:
    return f"{TOPICS}{slug(name)}/"


def topic_in_quarter(keys: Sequence[SampleKey]) -> str:
    """Where one quarter's samples of a topic can be seen: on the sample's own page, if there is only one."""
    return evidence(keys[0]) if len(keys) == 1 else f"{topic(keys[-1].topic)}#{quarter_of(keys[-1].week)}"


def comparison(first: str, second: str, quarter: str | None) -> str:
    pair = f"{COMPARISONS}{slug(first)}/{slug(second)}/"
    return f"{pair}{quarter}/" if quarter else pair


def quarter(name: str) -> str:
    return f"{QUARTERS}{name}/"


def model(name: str) -> str:
    return f"{MODELS}{slug(name)}/"


def word(name: str) -> str:
    return f"{WORDS}{slug(name.casefold())}/"


def word_study(name: str, *words: str) -> str:
    return WORD_STUDIES + "".join(f"{slug(each)}/" for each in (name, *words))


def study(*names: str) -> str:
    return STUDIES + "".join(f"{slug(name)}/" for name in names)


def is_archived(file: str) -> bool:
    """Whether a page belongs to one week. There are thousands, so they stay out of the menu and the search."""
    return file.startswith(WEEKS) and file.count("/") > WEEKS.count("/")


def is_searched(file: str) -> bool:
    return file.endswith(".md") and not is_archived(file)


def html_of(page: str) -> str:
    return page.removesuffix(".md") + ".html"


def relative(target: str, page: str) -> str:
    *folders, name = target.split("/")
    here = page.split("/")[:-1]
    while folders and here and folders[0] == here[0]:
        del folders[0], here[0]
    return "/".join([*[".."] * len(here), *folders, name]) or "./"
