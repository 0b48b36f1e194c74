"""MkDocs' settings. A column's mkdocs.yml inherits a generated file, so the title and the menu follow the column."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from ourworld.column.folder import ColumnFolder
from ourworld.site import paths
from ourworld.site.outputs import is_generated
from ourworld.site.text import escape
from ourworld.support.schema import Schema
from ourworld.support.yamlfile import load_yaml

CONFIG_FILE = "mkdocs.yml"
INHERITED = f"{paths.THEME}mkdocs.yml"

_STARTER = f"""\
# 'ourworld build' writes the inherited file: the title and address from ourworld.yml, the menu and the look.
# Anything set here overrides it. After a build, 'mkdocs serve' and 'zensical build' both work.
INHERIT: docs/{INHERITED}

theme:
  name: material
"""


class _FolderMenu(Schema):
    """A folder's .nav.yml, which orders and groups its pages in the form of MkDocs' own `nav`."""

    nav: list[Any]


def starter_files() -> dict[str, str]:
    return {CONFIG_FILE: _STARTER}


def files_named_in(file: Path) -> list[Path]:
    """The files and folders that these MkDocs settings build with, or ask to have watched."""
    reader = YAML(typ="base")
    reader.allow_duplicate_keys = True  # as MkDocs does
    try:
        config = reader.load(file)
        named = [config.get("INHERIT"), *config.get("hooks", ()), *config.get("watch", ())]
        if isinstance(theme := config.get("theme"), dict):
            named.append(theme.get("custom_dir"))
        found = [file.parent / name for name in named if name]
    except (OSError, YAMLError, AttributeError, TypeError):
        return []  # MkDocs will say what is wrong
    # One that holds what a build writes would never be found unchanged.
    return [path for path in found if not (file.parent / "docs").resolve().is_relative_to(path.resolve())]


def inherited_config(column: ColumnFolder, menu: Mapping[str, str]) -> str:
    """As JSON, which is also YAML."""
    config: dict[str, Any] = {
        "site_name": escape(column.settings.title),
        "theme": {
            "name": "material",
            "variant": "classic",
            "custom_dir": f"docs/{paths.THEME}overrides",
            "font": False,
            "favicon": f"{paths.ASSETS}icon.svg",
            "logo": f"{paths.ASSETS}icon.svg",
            "features": ["navigation.tabs", "navigation.prune"],
            "palette": [_palette("light", "default", "dark", "night"), _palette("dark", "slate", "light", "sunny")],
        },
        "plugins": ["search"],
        "markdown_extensions": ["admonition", "tables", "toc", "pymdownx.highlight", "pymdownx.superfences"],
        "extra": {"generator": False},
        "extra_css": [f"{paths.ASSETS}site.css"],
        "not_in_nav": f"/{paths.RESULTS}\n/{paths.ARTICLES}",
        "nav": [*({title: f"{page}index.md"} for title, page in menu.items()), *_own_pages(column.root / "docs")],
    }
    if column.settings.site.url:
        config["site_url"] = column.settings.site.url
    return json.dumps(config, indent=2, ensure_ascii=False) + "\n"


def _palette(preference: str, scheme: str, other: str, icon: str) -> dict[str, object]:
    return {
        "media": f"(prefers-color-scheme: {preference})",
        "scheme": scheme,
        "primary": "custom",
        "accent": "custom",
        "toggle": {"icon": f"material/weather-{icon}", "name": f"Switch to the {other} theme"},
    }


def _written_by_people(folder: Path) -> list[Path]:
    return [page for page in folder.rglob("[!.]*.md") if not is_generated(page.parent)]


def _own_pages(docs: Path) -> list[object]:
    """Any pages that people wrote under docs/: a file is a tab, and so is a folder."""
    entries: list[object] = []
    for entry in sorted(docs.glob("[!.]*")):
        if entry.name in ("index.md", paths.RESULTS.rstrip("/")):
            continue
        if entry.suffix == ".md":
            entries.append(entry.name)
        elif (menu := entry / ".nav.yml").is_file():
            entries.append({escape(entry.name.capitalize()): load_yaml(menu, _FolderMenu).nav})
        elif pages := sorted(_written_by_people(entry), key=lambda page: (page.stem not in ("index", "README"), page)):
            entries.append({escape(entry.name.capitalize()): [page.relative_to(docs).as_posix() for page in pages]})
    return entries
