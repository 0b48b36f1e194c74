"""A study is a folder and a line."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import ourworld as package

OPTIONS = """
from dataclasses import dataclass
from typing import Annotated
import typer

@dataclass(frozen=True)
class MottoOptions:
    "Publish the column's motto."

    words: Annotated[str, typer.Argument(help="The motto.")]
"""
STUDY = """
from pathlib import Path

def run(options, report):
    Path("motto.txt").write_text(options.words)
    yield "Saved."
"""
PAGE = """
from ourworld.site import paths
from ourworld.site.contents import Entry

def sources(site):
    return list(site.results.column.root.glob("motto.txt"))

def write(site, file):
    path, words = paths.study("motto"), file.read_text()
    site.index(path, "studies/motto/page.md", "Our motto", words)
    return Entry(path, "Our motto", words)
"""
TEMPLATE = """{% extends "studies/page.md" %}
{% set stylesheet = "studies/motto/page.css" %}
{% block body %}{{ ui.prompt(description) }}{% endblock %}
"""
SESSION = """
import sys
from ourworld.cli import app
app(["motto", "Count them"], standalone_mode=False)
print([name for name in ("numpy", "pandas", "PIL", "jinja2") if name in sys.modules])
app(["build"], standalone_mode=False)
print([name for name in ("torch", "transformers", "gensim") if name in sys.modules])
"""


def test_a_new_study_is_one_folder_and_one_line(column, tmp_path_factory):
    copy = shutil.copytree(Path(package.__file__).parent, tmp_path_factory.mktemp("copy") / "ourworld")
    files = {
        "__init__.py": OPTIONS,
        "study.py": STUDY,
        "page.py": PAGE,
        "page.md": TEMPLATE,
        "page.css": "q>b { top: 0 }",
    }
    (copy / "studies/motto").mkdir()
    for name, content in files.items():
        (copy / "studies/motto" / name).write_text(content)
    registry = copy / "studies/__init__.py"
    registry.write_text(registry.read_text().replace("STUDIES = {", 'STUDIES = {"motto": ("motto", "MottoOptions"),'))

    environment = os.environ | {"PYTHONPATH": str(copy.parent)}
    ran = subprocess.run([sys.executable, "-c", SESSION], env=environment, capture_output=True, text=True)
    assert ran.stdout.split() == ["Saved.", "[]", "[]"], ran.stderr  # nothing imported another study's work
    page = Path("site/results/studies/motto/index.html").read_text(encoding="utf-8")
    assert "<q>Count them</q>" in page
    assert "<style>q>b { top: 0 }</style>" in page
    assert 'href="motto/">Our motto' in Path("site/results/studies/index.html").read_text(encoding="utf-8")
