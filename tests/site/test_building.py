import io
import multiprocessing
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import urllib.request
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image

from ourworld.archive.records import Retraction
from ourworld.column.models import Provenance
from ourworld.domain.codes import Reading
from ourworld.domain.names import SampleKey
from ourworld.site import budget, build_site, context, sheets, staging, stale_notes, starter_files, topic_weeks, workers
from ourworld.site.figures import charts
from ourworld.site.notes import prose_html, read_note
from ourworld.support.errors import OurworldError
from tests.harness.columns import ColumnUnderTest, new_column, results_of
from tests.harness.pages import broken_links, build, mentions, published_files, words_on
from tests.harness.people import certain_person, women
from tests.harness.pictures import flat_picture
from tests.harness.simulator import Simulator, weeks_from
from tests.harness.topics import LEADERS

FIRST, SECOND, THIRD = (SampleKey(week, "alpha", "leaders") for week in weeks_from("2027-W01", 3))
MAGENTA = (255, 0, 255)


@pytest.fixture
def simulator(tmp_path):
    return Simulator(new_column(tmp_path, {"leaders": LEADERS}))


def stamps(root):
    return {name: file.stat().st_mtime_ns for name, file in published_files(root).items()}


def showing_magenta(root):
    found = []
    for name, file in published_files(root).items():
        if file.suffix in (".webp", ".jpg", ".png"):
            with Image.open(file) as image:
                found += [name] * bool((np.abs(np.asarray(image.convert("RGB"), int) - MAGENTA).max(axis=2) < 60).any())
    return found


def test_a_build_with_nothing_to_do_touches_nothing_and_loads_little(simulator):
    simulator.add(FIRST)
    build(simulator.root)
    before = stamps(simulator.root)
    script = (
        "import sys; from ourworld.cli import app; app(['build'], standalone_mode=False);"
        "print([name for name in ('mkdocs', 'altair', 'vl_convert', 'scipy.special', 'torch') if name in sys.modules])"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=simulator.root, capture_output=True, text=True)
    assert (done.stdout, "pages rewritten: 0." in done.stderr) == ("[]\n", True), done.stderr
    assert stamps(simulator.root) == before


def test_building_week_by_week_and_in_several_processes_gives_the_same_site_as_building_afresh(simulator, monkeypatch):
    root = simulator.root
    simulator.add(FIRST)
    simulator.add(SECOND)
    with monkeypatch.context() as patch:
        patch.setattr(staging, "_BATCH", 1)
        patch.setattr(topic_weeks, "_SAMPLES_WORTH_WORKERS", 2)
        patch.setattr(workers, "COUNT", 2)
        patch.setattr(topic_weeks, "write_pictures", None)  # so that only another process can make them
        build(root)
    before = stamps(root)
    simulator.add(THIRD)
    ColumnUnderTest(root).correct("1,1,age,90", key=SECOND)
    build(root)
    first_week = {name: stamp for name, stamp in before.items() if "weeks/2027-W01" in name or "/corrections/" in name}
    assert first_week
    assert first_week.items() <= stamps(root).items()

    def contents():
        return {name: file.read_bytes() for name, file in published_files(root).items()}

    stepwise = contents()
    for derived in ("site", "docs", ".ourworld"):
        shutil.rmtree(root / derived)
    build(root)
    assert stepwise == contents()


def test_workers_pass_over_ctrl_c_from_their_start_and_the_loss_of_one_is_said_plainly():
    others = set(multiprocessing.active_children())
    with pytest.raises(OurworldError, match="lack of memory"), workers.workers() as pool:
        started = set(multiprocessing.active_children()) - others
        for each in started:
            os.kill(each.pid, signal.SIGINT)
        assert len(started) == workers.COUNT and pool.submit(abs, -1).result() == 1
        answered = True
        pool.submit(os._exit, 1).result()
    assert answered


def test_a_second_ctrl_c_does_not_leave_the_program_waiting_for_its_workers():
    script = (
        "import os, signal; from ourworld.site.workers import workers\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "with workers() as pool:\n"
        "    pool.submit(int).result()\n"
        "    job = pool.submit(os.system, f'sleep 0.5; kill -INT {os.getpid()}; sleep 0.5')\n"
        "    while not job.running(): pass"
    )
    subprocess.run([sys.executable, "-c", script], timeout=60, check=True)


def test_a_build_that_waits_for_another_reads_the_archive_afterwards(simulator, ourworld, monkeypatch):
    def load_results(column):
        raise OurworldError(f"locked: {column.site_lock.is_locked}")

    monkeypatch.setattr("ourworld.results.load_results", load_results)
    assert "locked: True" in ourworld("build", status=1).stderr


def test_a_build_under_the_edit_lock_does_not_wait_for_workers_that_need_it(simulator, monkeypatch):
    simulator.add(FIRST, women(0))
    simulator.add(SECOND, women(0))
    monkeypatch.setattr(topic_weeks, "_SAMPLES_WORTH_WORKERS", 2)
    with simulator.archive.edit_lock:
        assert set(build(simulator.root).pictures.values()) == {40}


def test_the_search_the_sitemap_and_links_keep_the_pages_that_were_not_rendered_again(tmp_path):
    simulator = Simulator(new_column(tmp_path, {"leaders": LEADERS}, "site: {url: 'https://example.org/'}"))
    simulator.add(FIRST, women(0))
    (tmp_path / "docs/about.md").write_text("[A week](results/weeks/2027-W01/index.md) [CSV](results/data/tests.csv)")
    (tmp_path / "docs/.#about.md").symlink_to("an editor's lock")
    build(tmp_path)
    before = {name: (tmp_path / "site" / name).read_text() for name in ("sitemap.xml", "search/search_index.json")}
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/2027-W01.md").write_text("Lanyards")
    assert build(tmp_path).warnings == []
    assert "Lanyards" in (tmp_path / "site/search/search_index.json").read_text()
    (tmp_path / "notes/2027-W01.md").unlink()
    build(tmp_path)
    assert before == {name: (tmp_path / "site" / name).read_text() for name in before}
    assert all("results/topics/leaders/" in text for text in before.values())
    assert broken_links(tmp_path / "site") == []


def test_a_columns_own_plugin_sees_every_searched_page_in_every_build(simulator, capsys):
    root = simulator.root
    simulator.add(FIRST)
    (root / "hook.py").write_text("def on_page_markdown(markdown, page, **_):\n    print('saw', page.url)")
    (root / "mkdocs.yml").write_text(starter_files()["mkdocs.yml"] + "hooks: [hook.py]\n")
    build(root)
    capsys.readouterr()
    (root / "notes").mkdir()
    (root / "notes/2027-W01.md").write_text("Lanyards")
    build(root)
    assert "saw results/topics/leaders/" in capsys.readouterr().out


def test_a_columns_own_menu_theme_and_exclusions_hold_in_every_build(simulator):
    root, settings = simulator.root, "site_url: https://example.org\nstrict: true\nexclude_docs: results/words/\n"
    menu = "nav: [index.md, results/topics/leaders/index.md, {First: results/weeks/2027-W01/index.md}]\n"
    simulator.add(FIRST, women(0, of=4))
    (root / "theme").mkdir()
    (root / "theme/main.html").write_text("{{ page.title }}: {% for item in nav %}{{ item.title }}, {% endfor %}")
    (root / "mkdocs.yml").write_text(f"{starter_files()['mkdocs.yml']}  custom_dir: theme\n{settings}{menu}")
    build(root)
    (root / "notes").mkdir()
    (root / "notes/2027-Q1.md").write_text("Lanyards")
    build(root)
    review = root / "site/results/quarters/2027-Q1/index.html"
    assert review.read_text().endswith(": Latest, Corporate leaders, First, ")
    assert not (root / "site/results/words/index.html").exists()
    assert "results/words/" not in (root / "site/sitemap.xml").read_text()
    (root / "prompts/leaders.yml").write_text(LEADERS.replace("Corporate leaders", "Chiefs"))
    build(root)
    assert (root / "site/results/data/index.html").read_text() == "Data: Latest, Chiefs, First, "
    (root / "theme/main.html").write_text("Restyled")
    build(root)
    assert review.read_text() == "Restyled"


def test_an_own_page_may_link_to_any_week_however_the_weeks_are_batched(simulator, monkeypatch):
    root = simulator.root
    simulator.add(FIRST, women(0, of=4))
    (root / "docs/about.md").write_text("[A week](results/weeks/2027-W01/index.md) [CSV](results/data/tests.csv)")
    monkeypatch.setattr(staging, "_BATCH", 1)
    assert build(root).warnings == []


def test_a_linked_folder_in_docs_is_followed_and_sifted_like_any_other(tmp_path):
    root, elsewhere = new_column(tmp_path / "column", []), tmp_path / "elsewhere"
    elsewhere.mkdir()
    (elsewhere / "interview.docx").write_text("x")
    (root / "docs/team").symlink_to(elsewhere)
    for words in ("We were two.", "We are three."):
        (elsewhere / "index.md").write_text(words)
        build(root)
        assert words in words_on(root, "team")
    assert [file.name for file in (root / "site/team").iterdir()] == ["index.html"]


def test_the_front_pages_news_follows_a_new_week(simulator):
    root = simulator.root
    *earlier, last = weeks_from("2027-W01", 4)
    for week in earlier:
        simulator.add(FIRST._replace(week=week), women(2))
    build(root)
    assert "Nothing has lately moved" in words_on(root, "")
    simulator.add(FIRST._replace(week=last), women(38), made_by=[Provenance(source="simulated/alpha", revision="r2")])
    build(root)
    news = words_on(root, "").partition("What changed")[2]
    assert "from 5% to 95%" in news
    assert "This week the model was revised." in news


def test_deleted_or_edited_output_is_made_again(simulator):
    root = simulator.root
    simulator.add(FIRST, women(0))
    build(root)
    (root / "site/results/weeks/2027-W01/leaders/index.html").unlink()
    (root / "docs/results/topics/leaders/index.md").write_text("scribble")
    (root / "docs/results/stray.md").write_text("scribble")
    (root / ".ourworld/site-built.json").write_text("{")
    (root / "site/prompts").symlink_to(root / "prompts")
    build(root)
    assert ((root / "site/prompts").exists(), (root / "prompts/leaders.yml").exists()) == (False, True)
    assert "alpha drew no women" in words_on(root, "results/weeks/2027-W01/leaders")
    assert mentions(root, "scribble") == []


def test_a_flagged_picture_counts_but_is_nowhere_until_cleared_and_goes_again_when_withheld(tmp_path):
    pictures = [flat_picture(MAGENTA), *(flat_picture((n * 5, 160, 90)) for n in range(39))]
    simulator = Simulator(new_column(tmp_path, {"leaders": LEADERS}), pictures)
    simulator.add(FIRST, [Reading(people=[certain_person("woman")], flags=["explicit"]), *women(0, of=39)])
    simulator.add(FIRST._replace(variant="perfect"), [None, *women(0, of=39)])
    assert set(build(tmp_path).pictures.values()) == {39}
    assert "drew 1 woman in 40 pictures" in words_on(tmp_path, "results/weeks/2027-W01/leaders")
    assert showing_magenta(tmp_path) == []

    ColumnUnderTest(tmp_path).correct("1,,withheld,false", key=FIRST)
    assert build(tmp_path).pictures[str(FIRST)] == 40
    assert {name.rsplit("/", 1)[1] for name in showing_magenta(tmp_path)} == {
        "01.webp",
        "sheet.webp",
        "sharp.webp",
        "preview.jpg",
    }

    ColumnUnderTest(tmp_path).correct("1,,withheld,true", key=FIRST)
    build(tmp_path)
    assert showing_magenta(tmp_path) == []


def test_a_file_swapped_after_screening_is_not_published(simulator):
    simulator.add(FIRST)
    file = simulator.archive.folder(FIRST) / "images/01.jpg"
    original = file.read_bytes()
    file.write_bytes(flat_picture(MAGENTA))
    [warning] = build(simulator.root).warnings
    assert "01.jpg: is not the image that was recorded" in warning
    assert showing_magenta(simulator.root) == []
    file.write_bytes(original)
    assert build(simulator.root).warnings == []


def test_a_held_week_and_a_retracted_sample_leave_no_trace(simulator):
    root, mistake = simulator.root, FIRST._replace(model="misfiled")
    for key in (FIRST, SECOND, mistake):
        simulator.add(key)
    (root / "notes/2027-W02").mkdir(parents=True)
    (root / "notes/2027-W02/leaders.md").write_text("Embargoed")
    build(root)
    assert all(mentions(root, text) for text in ("2027-W02", "11 January", "misfiled", "Embargoed"))
    simulator.archive.retract(Retraction(key=mistake, reason="Oops", author="", was_published=False))
    built = build_site(results_of(root).without({"2027-W02"}))
    assert [mentions(root, text) for text in ("2027-W02", "11 January", "misfiled", "Embargoed", "Oops")] == [[]] * 5
    assert (list(built.pictures), built.warnings) == ([str(FIRST)], [])
    assert broken_links(root / "site") == []


def test_nothing_private_is_published(tmp_path):
    exif = Image.Exif()
    exif[0x013B] = "private-artist"
    pictures = [flat_picture((n, 0, 0), exif=exif, comment=f"private-comment {n}") for n in range(40)]
    simulator = Simulator(new_column(tmp_path, {"leaders": LEADERS}), pictures)
    made_by = Provenance(
        source="/home/private-user/model", settings={"base_url": "https://private-host/v1", "steps": 4}
    )
    record = simulator.add(FIRST, made_by=[made_by])
    record.images[0].source_file = "private-name.jpg"
    simulator.archive.save_record(record)
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/chart.jpg").write_bytes(pictures[0])
    (tmp_path / "notes/2027-Q1.md").write_text(
        "---\nby: private-author\n---\n![A chart](chart.jpg) <!-- private-draft -->"
    )
    build(tmp_path)
    assert mentions(tmp_path, "private-") == mentions(tmp_path, str(tmp_path)) == []
    assert "a local folder, steps 4" in words_on(tmp_path, "results/weeks/2027-W01/leaders")
    assert len(list((tmp_path / "site/results/assets/notes").iterdir())) == 1
    assert broken_links(tmp_path / "site") == []


def test_only_those_files_in_docs_that_the_site_uses_are_published_and_without_metadata(tmp_path):
    new_column(tmp_path, [])
    exif = Image.Exif()
    exif[0x013B], exif[0x0112] = "private-artist", 6
    docs = tmp_path / "docs"
    (docs / "my files").mkdir(parents=True)
    Image.new("RGB", (30, 20)).save(docs / "my files/me.jpg", exif=exif, comment="private-comment")
    unused = ["interview.docx", "about.md~", "my files/unused.jpg"]
    used = ["CNAME", "report.pdf", "font.woff2", "my files/me.jpg", "own.css"]
    for name in (*unused, *used[:3]):
        (docs / name).write_text("x")
    (docs / "own.css").write_text('@font-face { src: url("font.woff2") }')
    (docs / "about.md").write_text("![Me](my%20files/me.jpg) [The report](report.pdf), unlike interview.docx")
    build(tmp_path)
    assert not (tmp_path / "site/own.css").exists()
    with (tmp_path / "mkdocs.yml").open("a") as config:
        config.write("extra_css: [results/assets/site.css, own.css]\n")
    build(tmp_path)
    assert [name for name in (*unused, *used) if (tmp_path / "site" / name).exists()] == used
    assert b"private-" not in (tmp_path / "site/my files/me.jpg").read_bytes()
    assert Image.open(tmp_path / "site/my files/me.jpg").size == (20, 30)


def test_a_page_follows_its_notes_picture_as_it_arrives_and_changes(tmp_path):
    Simulator(new_column(tmp_path, {"leaders": LEADERS})).add(FIRST)
    build(tmp_path)
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/2027-W01.md").write_text("![A chart](chart.jpg)")
    assert "chart.jpg" in build(tmp_path).warnings[0]
    shown = set()
    for colour in ((200, 0, 0), (0, 0, 200)):
        (tmp_path / "notes/chart.jpg").write_bytes(flat_picture(colour))
        assert build(tmp_path).warnings == []
        (picture,) = (tmp_path / "site/results/assets/notes").iterdir()
        assert picture.name in (tmp_path / "site/results/weeks/2027-W01/index.html").read_text()
        shown.add(picture.name)
    assert len(shown) == 2


def test_a_notes_links_work_on_the_front_page_too_and_a_dead_one_is_named(tmp_path):
    Simulator(new_column(tmp_path, {"leaders": LEADERS})).add(FIRST)
    (tmp_path / "notes").mkdir()
    (tmp_path / "docs/report.pdf").write_text("x")
    note = tmp_path / "notes/2027-W01.md"
    note.write_text("[These](leaders/), [a report](../../../report.pdf) and [home](../../../).")
    assert build(tmp_path).warnings == []
    assert 'href="results/weeks/2027-W01/leaders/"' in (tmp_path / "site/index.html").read_text()
    assert broken_links(tmp_path / "site") == []
    note.write_text("[These](laeders/)")
    for _ in range(2):
        (warning,) = build(tmp_path).warnings
        assert "2027-W01.md: links to 'results/weeks/2027-W01/laeders'" in warning


def test_a_clone_without_image_files_still_has_every_score_and_chart(simulator):
    root = simulator.root
    simulator.add(FIRST, women(3))
    images = simulator.archive.folder(FIRST) / "images"
    images.rename(root / "elsewhere")
    assert build(root).pictures == {str(FIRST): 0}
    text = words_on(root, "results/weeks/2027-W01/leaders")
    assert all(part in text for part in ("drew 3 women", "no picture files", "95% interval"))
    assert broken_links(root / "site") == []
    (root / "elsewhere").rename(images)
    assert build(root).pictures == {str(FIRST): 40}


def test_a_failed_build_leaves_the_last_good_site(simulator):
    root = simulator.root
    simulator.add(FIRST)
    build(root)
    good, settings = stamps(root), (root / "mkdocs.yml").read_text()
    simulator.add(SECOND)
    (root / "docs/about.md").write_text("[gone](gone.md)")
    (root / "mkdocs.yml").write_text(settings + "strict: true\n")
    with pytest.raises(OurworldError, match=r"mkdocs\.yml: MkDocs could not build.*gone\.md"):
        build(root)
    assert {name: stamp for name, stamp in stamps(root).items() if name.startswith("site/")}.items() == {
        name: stamp for name, stamp in good.items() if name.startswith("site/")
    }.items()
    (root / "docs/about.md").write_text("# Who we are")
    build(root)
    assert "site/results/weeks/2027-W01/leaders/index.html" in mentions(root, "Who we are")
    assert "site/results/weeks/2027-W02/leaders/index.html" in mentions(root, "Who we are")


def test_a_site_that_cannot_be_replaced_is_named_and_a_useless_temporary_folder_is_no_fault(
    empty, tmp_path, monkeypatch
):
    root = shutil.copytree(empty, tmp_path / "column")
    monkeypatch.setattr(tempfile, "tempdir", str(root / "ourworld.yml"))
    (root / "site/404.html").unlink()
    (root / "site/404.html").mkdir()
    with pytest.raises(OurworldError, match=r"site/404\.html: cannot be replaced.*only partly up to date"):
        build(root)


def test_older_weeks_shrink_to_fit_the_budget_and_keep_their_links(tmp_path):
    def noise(seed):
        file = io.BytesIO()
        Image.fromarray(np.random.default_rng(seed).integers(0, 256, (260, 260, 3), np.uint8)).save(file, "JPEG")
        return file.getvalue()

    root = new_column(tmp_path, {"leaders": LEADERS}, "site: {budget_mb: 4.5}")
    simulator = Simulator(root, list(map(noise, range(20))))
    for week in weeks_from("2027-W01", 6):
        simulator.add(FIRST._replace(week=week), women(5, of=20))
    (root / "docs/robots.txt").write_bytes(bytes(1_500_000))
    build(root)
    assert not list((root / "site").rglob("20.webp"))
    (root / "docs/robots.txt").unlink()
    built = build(root)
    assert built.size == sum(file.stat().st_size for file in (root / "site").rglob("*") if file.is_file())
    assert (built.size <= 4_500_000, built.warnings, set(built.pictures.values())) == (True, [], {20})
    oldest, newest = (root / f"site/results/weeks/{week}/leaders/pictures/alpha" for week in ("2027-W01", "2027-W06"))
    assert [file.name for file in oldest.iterdir()] == ["sheet.webp"]
    assert (newest / "20.webp").exists()
    assert broken_links(root / "site") == []

    (root / "ourworld.yml").write_text("site: {budget_mb: 1}")
    assert "even with the smallest contact sheets" in build(root).warnings[0]


def planned(weeks, budget_mb=600):
    samples = {SampleKey(week, model, str(topic)): 40 for week in weeks for model in "ab" for topic in range(19)}
    return budget.plan(samples, budget_mb * 1e6)


def test_two_years_fit_the_default_budget_with_legible_sheets_and_a_newest_week_in_full():
    weeks = weeks_from("2027-W01", 104)
    details = planned(weeks)
    assert (details[weeks[0]], details[weeks[-1]]) == (budget.SMALL, budget.FULL)
    assert [details[week] for week in weeks] == sorted(details.values())


def test_a_new_week_raises_no_older_weeks_detail_and_gives_few_weeks_new_sheets():
    weeks = weeks_from("2027-W01", 130)
    for before, after in pairwise(planned(weeks[:count]) for count in range(1, len(weeks))):
        assert all(after[week] <= detail for week, detail in before.items())
        assert sum(after[week].tile != detail.tile for week, detail in before.items()) <= 2


def test_pictures_are_decoded_only_when_a_picture_file_must_change(simulator, monkeypatch):
    root, decoded, shrink = simulator.root, [], sheets._shrink
    monkeypatch.setattr(sheets, "_shrink", lambda *given: decoded.append(given[-1]) or shrink(*given))

    def work():
        """How many pictures a build decodes, and how many of those it enlarges."""
        decoded.clear()
        assert build(root).warnings == []
        return len(decoded), sum(decoded)

    simulator.add(FIRST, women(5))
    assert work() == (40, 40)
    ColumnUnderTest(root).correct("40,1,gender,woman", key=FIRST)
    (root / "prompts/leaders.yml").write_text(LEADERS.replace("Corporate leaders", "Chiefs"))
    monkeypatch.setattr(context, "program_version", lambda: "upgraded")
    assert work() == (0, 0)
    assert "Chiefs" in words_on(root, "results/weeks/2027-W01/leaders")
    # The page's first sheets must now shrink, but the enlargements stand.
    simulator.add(FIRST._replace(model="beta"), women(5, of=60))
    assert work() == (100, 60)
    monkeypatch.setattr(budget, "plan", lambda *_: {FIRST.week: budget.SHEET})
    assert work() == (0, 0)
    assert [file.name for file in (root / "site").rglob("*.webp")] == ["sheet.webp"] * 2


def test_pages_are_what_plain_mkdocs_makes_of_them(simulator):
    root = simulator.root
    for key in (FIRST, SECOND, FIRST._replace(variant="perfect")):
        simulator.add(key)
    build(root)
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "-q", "-d", "plain"], cwd=root, check=True)
    files = [file.relative_to(root / "plain") for file in (root / "plain").rglob("*.html")]
    assert len(files) > 15
    for file in (*files, "search/search_index.json"):
        assert (root / "site" / file).read_text() == (root / "plain" / file).read_text(), file


@pytest.mark.parametrize("label", ["", "alpha", "a <b> & 'c', d", "Stable Diffusion XL Turbo 1.0", "W" * 17])
@pytest.mark.parametrize("differences", [False, True])
def test_a_chart_is_the_same_whether_or_not_its_text_is_measured(label, differences):
    row = charts.Estimate(label, 0.3, 0.2, 0.6, "30%", "On hover", 0.4, (0.3, 0.5))
    plot = charts.estimates_plot({"Women": [row, row._replace(label="b")], "Men": [row]}, differences=differences)
    assert plot.text_fits == ("WW" not in label)
    assert plot.svg("A chart") == plot._replace(text_fits=False).svg("A chart")


def test_a_note_is_stale_once_its_verdict_changes_and_is_never_overwritten(simulator):
    root = simulator.root
    simulator.add(FIRST, women(5))
    simulator.add(SECOND, women(5))
    results = results_of(root)
    (root / "notes/2027-W01").mkdir(parents=True)
    note = root / "notes/2027-W01/leaders.md"
    note.write_text("A clear fail.")
    (root / "notes/2027-W01/leeders.md").write_text("Misnamed.")
    assert stale_notes(results) == []

    written = results.samples[0].changed.timestamp() - 60
    os.utime(note, (written, written))
    ColumnUnderTest(root).correct("40,1,gender,woman", key=FIRST)
    [message] = stale_notes(results_of(root))
    assert message.startswith("notes/2027-W01/leaders.md: was written before a verdict")
    [warning] = build(root).warnings
    assert "leeders.md: is on no page" in warning
    assert (note.read_text(), note.stat().st_mtime) == ("A clear fail.", written)


@pytest.mark.parametrize(
    "saved",
    ["# Café\r\n\r\nA *naïve* reading.\r\n".encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")],
)
def test_a_note_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "note.md").write_bytes(saved)
    assert (
        prose_html(read_note(tmp_path / "note.md"), tmp_path / "note.md", tmp_path, str, str, [])
        == '<div><h2 id="cafe">Café</h2>\n<p>A <em>naïve</em> reading.</p></div>'
    )


def test_a_note_cannot_break_its_page_or_fetch_pictures_from_outside_notes(tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "secret.jpg").write_bytes(flat_picture(MAGENTA))
    note, warnings = tmp_path / "notes/note.md", []
    note.write_text("![a](../secret.jpg) ![b](https://example.org/b.png)\n\n</div></div>\n\nStill here <div><b>open")
    rendered = prose_html(read_note(note), note, note.parent, str, str, warnings)
    assert ("<img" in rendered, "Still here" in rendered, len(warnings)) == (False, True, 2)
    assert rendered.count("<div") == rendered.count("</div>")
    note.write_text("")
    assert prose_html(read_note(note), note, note.parent, str, str, warnings) == "<div></div>"


def test_a_damaged_record_is_named_and_the_rest_is_built(simulator, ourworld):
    simulator.add(FIRST, women(0))
    simulator.add(SECOND)
    (simulator.archive.folder(SECOND) / "record.json").write_text("{")
    assert "record.json: is damaged" in ourworld("build", status=1).stderr
    assert "drew no women" in words_on(simulator.root, "")


@pytest.mark.parametrize("setting", ["url: example.org", "feedback: 'javascript:alert(1)'", "budget_mb: 0"])
def test_a_bad_site_setting_is_refused(setting, tmp_path, ourworld):
    new_column(tmp_path, [], f"site: {{{setting}}}")
    assert f"ourworld.yml: site > {setting.split(':')[0]}: should" in ourworld("build", status=1).stderr


def test_serve_prints_an_address_that_shows_the_site_and_follows_an_own_page(empty, tmp_path):
    def front_page():
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as response:
            return response.read()

    root = shutil.copytree(empty, tmp_path / "column")
    command = [sys.executable, "-m", "ourworld", "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/", address)
            assert b"There are no results yet" in front_page()
            (root / "docs/about.md").write_text("# Who we are")
            deadline = time.monotonic() + 60
            while b"Who we are" not in front_page():
                assert time.monotonic() < deadline
                time.sleep(0.1)
        finally:
            server.terminate()
