"""The manual against the product. Run this file as a script to write the command reference again."""

import json
import re
import shlex
import shutil
from pathlib import Path

import time_machine
from mkdocs.commands.build import build
from mkdocs.config import load_config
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


def test_every_setting_and_table_is_documented():
    settings, archive = ((MANUAL / name).read_text("utf-8") for name in ("settings.md", "archive.md"))
    assert [key for key in Settings.known_keys() if f"`{key}" not in settings] == []
    assert [name for name in TABLES if f"| `{name}` |" not in archive] == []


def test_the_readme_links_every_page_and_no_other():
    linked = set(re.findall(r"\(docs/manual/([\w-]+\.md)", (REPOSITORY / "README.md").read_text("utf-8")))
    assert linked == {page.name for page in MANUAL.glob("*.md")}


def test_the_manual_builds_as_a_site_with_no_dead_link_or_anchor(tmp_path):
    (config := tmp_path / "mkdocs.yml").write_text(
        json.dumps(
            {
                "site_name": "Manual",
                "docs_dir": str(MANUAL),
                "theme": "material",
                "strict": True,
                "validation": dict.fromkeys(("anchors", "unrecognized_links", "absolute_links"), "warn"),
            }
        )
    )
    build(load_config(str(config)))
    for name in ("README.md", "CHANGELOG.md"):
        for page, anchor in re.findall(r"\(docs/manual/([\w-]+)\.md#([\w-]+)", (REPOSITORY / name).read_text("utf-8")):
            assert f'id="{anchor}"' in (tmp_path / "site" / page / "index.html").read_text("utf-8"), (name, anchor)


def test_the_guides_commands_work_in_order_and_print_what_it_shows(ourworld, server, tmp_path, monkeypatch):
    """A stand-in draws two pictures a sample, and the servers stop at once, as if at Ctrl-C."""
    stand_in(monkeypatch, pages=False)
    monkeypatch.setattr("ourworld.jobs.starter.has_gpu", lambda: False)
    for command in ("site", "review"):
        monkeypatch.setattr(f"ourworld.cli.{command}.say", press_ctrl_c_when_offered)
    for name in ("prompts", "archive", "articles"):
        shutil.copytree(REPOSITORY / name, tmp_path / "clone" / name)
    shutil.copy(REPOSITORY / "ourworld.yml", tmp_path / "clone")
    for number, folder in enumerate(("nurse", "carpenter")):
        write_file(tmp_path / "study" / folder / "1.png", numbered_picture(number))
    monkeypatch.chdir(tmp_path / "clone")

    guide, printed = (MANUAL / "index.md").read_text("utf-8"), ""
    assert len(guide.split()) < 3000
    with time_machine.travel("2027-01-12"):
        for kind, block in re.findall(r"```(\w+)\n(.*?)```", guide, re.DOTALL)[1:]:
            for line in block.splitlines():
                if kind != "sh" and not line.startswith("$ "):
                    assert line in printed
                elif line.startswith("cd "):
                    monkeypatch.chdir(line.removeprefix("cd "))
                    draw_cheaply(server)
                else:
                    printed = ourworld(*shlex.split(line.removeprefix("$ "))[1:]).output
    assert (tmp_path / "my-column/public/results/weeks/2027-W02/pilots/index.html").is_file()
    assert (tmp_path / "my-study/site/results/weeks/2022-W42/nurse/index.html").is_file()


def press_ctrl_c_when_offered(message):
    if "Ctrl-C stops" in message:
        raise KeyboardInterrupt


def draw_cheaply(server):
    settings = YAML().load(Path("ourworld.yml"))
    if settings.get("models"):
        for topic in Path("prompts").glob("*.yml"):
            topic.write_text(topic.read_text("utf-8").partition("\nvariants:")[0], "utf-8")
        YAML().dump(
            {**settings, "images": 2, "min_images": 1, "models": {"m": server.settings()}}, Path("ourworld.yml")
        )


if __name__ == "__main__":
    (MANUAL / "commands.md").write_text(command_reference(), "utf-8")
