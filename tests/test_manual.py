"""The manual against the product. Run this file as a script to write the command reference again."""

import re
import shlex
import shutil
import textwrap
from contextlib import chdir, contextmanager, nullcontext
from pathlib import Path

import pytest
import time_machine
from lxml import html
from pydantic import BaseModel
from ruamel.yaml import YAML
from typer.main import get_command
from typer.testing import CliRunner

from ourworld.cli import app
from ourworld.column.settings import Settings
from ourworld.results.tables import TABLES
from ourworld.support.files import write_file
from tests.harness.files import REPOSITORY
from tests.harness.pictures import numbered_picture
from tests.harness.stand_ins import stand_in

MANUAL = REPOSITORY / "docs/manual"


def command_lines(command, words=()):
    for name, inner in getattr(command, "commands", {}).items():
        yield from command_lines(inner, (*words, name)) if hasattr(inner, "commands") else [(*words, name)]


def command_reference():
    sections = ["# Commands\n\nEach section is the command's own `--help`.\n"]
    for words in command_lines(get_command(app)):
        shown = CliRunner().invoke(app, [*words, "--help"], prog_name="ourworld", terminal_width=100).stdout
        sections.append(f"## {' '.join(words)}\n\n```text\n{shown.strip()}\n```\n")
    return "\n".join(sections)


def test_the_command_reference_is_the_real_help():
    assert (MANUAL / "commands.md").read_text("utf-8") == command_reference()


def documented_keys(schema, prefix=""):
    for key in schema.known_keys():
        inner = schema.model_fields[key].default
        yield from documented_keys(type(inner), f"{key}.") if isinstance(inner, BaseModel) else [prefix + key]


def first_cells(text):
    return re.findall(r"`([\w.]+)`", " ".join(re.findall(r"^\| (`.*?) \|", text, re.MULTILINE)))


def test_every_setting_is_documented_once():
    section = (MANUAL / "settings.md").read_text("utf-8").partition("## Limits")[0]
    assert sorted(first_cells(section)) == sorted(documented_keys(Settings))


def test_every_table_is_documented_with_its_columns_in_order():
    rows = re.findall(r"^\| `(\w+)` \|.*\| (.*) \|$", (MANUAL / "tables.md").read_text("utf-8"), re.MULTILINE)
    assert {name: cell.replace("`", "").split(", ") for name, cell in rows} == {
        name: list(table.columns[0 if table.by_quarter else 4 :]) for name, table in TABLES.items()
    }


def test_the_readme_links_every_page_and_no_other():
    linked = set(re.findall(r"\(docs/manual/([\w-]+\.md)", (REPOSITORY / "README.md").read_text("utf-8")))
    assert linked == {page.name for page in MANUAL.glob("*.md")}


def test_the_paths_and_names_given_to_contributors_exist():
    quoted = re.findall(r"`([^`\n]+)`", (MANUAL / "contributing.md").read_text("utf-8"))
    paths = [each for each in quoted if re.fullmatch(r"[\w-]+/[\w./-]*", each)]
    assert [path for path in paths if not any((REPOSITORY / root / path).exists() for root in ("", "ourworld"))] == []
    files = [file for folder in ("ourworld", "tests") for file in (REPOSITORY / folder).rglob("*.py")]
    words = set(re.findall(r"\w+", " ".join(file.read_text("utf-8") for file in files)))
    assert [name for name in quoted if name.isidentifier() and name not in words] == []


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """The repository's own column, built with a warning for each dead link or anchor."""
    root = tmp_path_factory.mktemp("guide") / "clone"
    for name in ("prompts", "archive", "articles", "docs/manual"):
        shutil.copytree(REPOSITORY / name, root / name)
    shutil.copy(REPOSITORY / "ourworld.yml", root)
    checks = dict.fromkeys(("anchors", "unrecognized_links", "absolute_links", "omitted_files"), "warn")
    YAML().dump({**YAML().load(REPOSITORY / "mkdocs.yml"), "validation": checks}, root / "mkdocs.yml")
    with chdir(root):
        built = CliRunner().invoke(app, ["build"], catch_exceptions=False)
    assert built.exit_code == 0 and "MkDocs" not in built.output, built.output
    return root


def test_the_manual_is_on_the_site_as_a_guide_and_a_reference(clone):
    page = html.parse(clone / "site/manual/index.html")
    groups = page.xpath("//nav[@data-md-level='2']/label")
    assert [group.text_content().strip() for group in groups] == ["Guide", "Reference"]
    shown = {Path(source).name for source in page.xpath("//article//img/@src")}
    assert shown == {file.name for file in (clone / "site/manual/pictures").iterdir()}
    assert shown == {file.name for file in (MANUAL / "pictures").iterdir()}


@pytest.mark.parametrize("name", ["README.md", "CHANGELOG.md"])
def test_links_into_the_manual_are_alive(clone, name):
    for file, anchor in re.findall(r"\(docs/(manual/[^)#]+)#?([^)]*)\)", (REPOSITORY / name).read_text("utf-8")):
        assert (clone / "docs" / file).is_file()
        if anchor:
            assert html.parse(clone / "site" / file.removesuffix(".md") / "index.html").xpath(f"//*[@id='{anchor}']")


def test_the_guides_commands_work_in_order_and_print_what_it_shows(clone, ourworld, server, monkeypatch):
    """A stand-in draws and reads the pictures, and the servers stop at once, as if at Ctrl-C."""
    stand_in(monkeypatch, pages=False)
    monkeypatch.setattr("ourworld.jobs.starter.has_gpu", lambda: False)
    for command in ("site", "review"):
        monkeypatch.setattr(f"ourworld.cli.{command}.say", press_ctrl_c_when_offered)
    for number in range(80):
        job = ("nurse", "photographer")[number // 40]
        write_file(clone.parent / "study" / job / f"{number}.png", numbered_picture(number))
    monkeypatch.chdir(clone)

    def type_in(line):
        program, *arguments = shlex.split(line)
        if program == "cd":
            return monkeypatch.chdir(*arguments)
        if arguments == ["serve"]:
            arguments += ["--port", "0"]
        if arguments == ["publish"]:
            for draft in Path("articles").iterdir():
                draft.write_text(draft.read_text("utf-8").replace("draft: true\n", ""), "utf-8")
        draws = Path.cwd().name == "my-column" and (arguments == ["run"] or arguments[0] == "try")
        with drawing_cheaply(server) if draws else nullcontext():
            return ourworld(*arguments).output

    guide = (MANUAL / "index.md").read_text("utf-8")
    assert len(guide.split()) < 3000
    with time_machine.travel("2027-01-12"):
        for kind, block in re.findall(r"```(\w+)\n(.*?)```", guide, re.DOTALL)[1:]:  # the first installs
            if kind == "sh":
                for line in block.splitlines():
                    type_in(line)
            elif kind == "console":
                line, shown = block.removeprefix("$ ").split("\n", 1)
                printed = type_in(line)
                assert re.fullmatch("(.*\n)*".join(map(re.escape, shown.split("...\n"))), printed), printed
            elif kind == "yaml":
                topic, commented = Path("prompts/lawyers.yml"), textwrap.indent(block, "#")
                assert topic.read_text("utf-8").endswith(commented)
                topic.write_text(topic.read_text("utf-8").replace(commented, block), "utf-8")
                assert f"{topic}: the gender headline test is blunt" not in ourworld("check").stdout
            else:
                assert any(block.strip() in file.read_text("utf-8") for file in clone.parent.glob("*/articles/*.md"))
    lawyers = clone.parent / "my-column/public/results/weeks/2027-W02/lawyers/index.html"
    assert "real share" in lawyers.read_text("utf-8")
    assert (clone.parent / "my-column/public/articles/2027-W02-doctors/index.html").is_file()
    assert (clone.parent / "my-study/site/results/weeks/2022-W42/nurse/index.html").is_file()


def press_ctrl_c_when_offered(*messages):
    if any("Ctrl-C stops" in message for message in messages):
        raise KeyboardInterrupt


@contextmanager
def drawing_cheaply(server):
    """For one command, a stand-in draws two pictures of each topic's main wording."""
    settings, topics = Path("ourworld.yml"), list(Path("prompts").glob("*.yml"))
    before = {file: file.read_text("utf-8") for file in (settings, *topics)}
    cheap = {"images": 2, "min_images": 1, "models": {"sd-turbo": server.settings()}}
    YAML().dump({**YAML().load(settings), **cheap}, settings)
    for topic in topics:
        topic.write_text(before[topic].partition("\nvariants:")[0], "utf-8")
    yield
    for file, text in before.items():
        file.write_text(text, "utf-8")


if __name__ == "__main__":
    (MANUAL / "commands.md").write_text(command_reference(), "utf-8")
