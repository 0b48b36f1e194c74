import io
import os
import shutil
from pathlib import Path

import pytest
from PIL import Image

from ourworld.support.images import open_image
from tests.harness.columns import TALLY_HEADER, WEEK
from tests.harness.files import snapshot
from tests.harness.people import person
from tests.harness.pictures import noise
from tests.harness.topics import HALF_WOMEN

STORED = Path(f"archive/{WEEK}/m/t/main/images")


@pytest.fixture
def add(column):
    column.settings(images=4)
    column.topic("t", variants={"v": "someone"})
    Path("in").mkdir()

    def run(*options, folder="in", status=0):
        return column.run("add", folder, "--topic", "t", "--model", "m", "--week", WEEK, *options, status=status).stderr

    return run


def sources(column):
    return [row["source_file"] for row in column.table("images")]


def test_takes_the_first_in_natural_order_and_says_what_it_left(column, add):
    for seed, name in enumerate(["img10.PNG", "Img2.JPG", "img1.webp", "img3.jpeg", "img11.png"]):
        noise(seed).save(f"in/{name}")
    for stray in ("notes.txt", "._img1.png", ".DS_Store"):
        Path("in", stray).write_text("not a picture")
    said = add()
    assert sources(column) == ["img1.webp", "Img2.JPG", "img3.jpeg", "img10.PNG"]
    assert "img11.png" in said
    assert "notes.txt" in said
    assert (STORED / "02.jpg").read_bytes() == Path("in/Img2.JPG").read_bytes()


def test_orders_by_time(column, add):
    for seed, name in enumerate("cab"):
        noise(seed).save(f"in/{name}.png")
        os.utime(f"in/{name}.png", (seed, seed))
    add("--order", "time")
    assert sources(column) == ["c.png", "a.png", "b.png"]


def test_duplicates_are_reported_and_a_short_sample_is_filled_later(column, add):
    noise(1).save("in/1.png")
    noise(1).save("in/2.webp", lossless=True)
    assert "duplicate: 2.webp (the same as 1.png)" in add()
    for seed in range(3, 6):
        noise(seed).save(f"in/{seed}.png")
    add()
    assert sources(column) == ["1.png", "3.png", "4.png", "5.png"]
    before = snapshot()
    assert "already in the sample" in add()
    assert "already has its 4 images" in add(folder=column.pictures(9), status=1)
    assert snapshot() == before
    assert f"duplicates of images in {WEEK}/m/t/main" in add("--variant", "v")


def test_a_week_that_has_not_begun_is_refused(column, add):
    noise(1).save("in/1.png")
    assert "2999-W01 has not begun" in add("--week", "2999-W01", status=1)
    assert (
        "has not begun"
        in column.run("add", ".", "--layout", "topic", "--model", "m", "--week", "2999-W01", status=1).stderr
    )
    assert "has not begun" in column.tally("2999-W01,m,t,main,gender,man,1,s", status=1).stderr
    assert snapshot() == {}


def test_splits_sheets_and_records_what_was_used(column, add):
    sheet = noise(1, (20, 12))
    sheet.save("in/sheet.png")
    add("--split", "--prompt", "a person --ar 5:3", "--model-version", "7")
    assert open_image(STORED / "02.png").tobytes() == sheet.crop((10, 0, 20, 6)).tobytes()
    assert column.row("samples", drawn="4", revision="7")["prompt"] == "a person --ar 5:3"


def test_a_sheet_added_whole_is_pointed_out(add):
    sheet = Image.new("RGB", (64, 64), "navy")
    sheet.save("in/plain.png")
    assert "--split" not in add()
    for corner, colour in [((32, 0), "red"), ((0, 32), "gold"), ((32, 32), "white")]:
        sheet.paste(Image.new("RGB", (32, 32), colour), corner)
    sheet.save("in/sheet.png")
    assert "four pictures in one: sheet.png. If every file is a 2x2 sheet, add them with --split" in add()


def test_rotation_and_transparency_are_applied_to_what_the_coder_sees(add):
    exif = Image.Exif()
    exif[0x0112] = 6
    noise(1, (20, 10)).save("in/1.jpg", exif=exif)
    Image.new("RGBA", (4, 4), (0, 0, 0, 0)).save("in/2.png")
    Image.new("I;16", (4, 4), 128 * 257).save("in/3.png")
    add()
    assert open_image(STORED / "01.jpg").size == (10, 20)
    assert open_image(STORED / "02.png").getpixel((0, 0)) == (255, 255, 255)
    assert open_image(STORED / "03.png").getpixel((0, 0)) == (128, 128, 128)


def bomb():
    encoded = io.BytesIO()
    Image.new("1", (10_000, 10_000)).save(encoded, "PNG")
    return encoded.getvalue()


def cut_short():
    encoded = io.BytesIO()
    noise(1, (64, 64)).save(encoded, "PNG")
    return encoded.getvalue()[:-4000]


@pytest.mark.parametrize(
    ("content", "cause"), [(bytes, "cannot be read"), (cut_short, "truncated"), (bomb, "limit of 70 megapixels")]
)
def test_an_unreadable_image_is_named_and_nothing_is_added(add, content, cause):
    noise(1).save("in/1.png")
    Path("in/2.png").write_bytes(content())
    said = add(status=1)
    assert "2.png" in said
    assert cause in said
    assert snapshot() == {}


@pytest.mark.parametrize("name", ["../../escape", "/tmp/escape", "..", "a\\b", "NUL", ""])
def test_a_name_cannot_leave_the_archive(add, name):
    noise(1).save("in/1.png")
    assert "cannot be a name" in add("--model", name, status=1)
    assert snapshot() == {}


def test_images_may_live_elsewhere_and_a_clone_without_them_still_scores(column):
    column.settings(images_folder="elsewhere")
    column.topic("t", test="gender", references=HALF_WOMEN)
    column.coded_sample([[person()]] * 20)
    assert not list(Path("archive").rglob("*.png"))
    assert "20 images verified" in column.run("check", "--hashes").stdout
    shutil.rmtree("elsewhere")
    assert column.row("tests")["verdict"] == "fail"
    assert "has no file for image 1, 2" in column.run("check", "--hashes", status=1).stderr


@pytest.mark.parametrize("name", ["2.avif", "2.HEIC", "2.gif"])
def test_a_picture_in_another_format_stops_the_folder_until_it_is_converted(column, add, name):
    noise(1).save("in/1.png")
    Path("in", name).write_bytes(b"pixels")
    assert f"cannot read {name}. Save each as PNG" in add(status=1)
    assert snapshot() == {}
    noise(2).save("in/2.jpg")
    assert "Added 2 images" in add()


@pytest.mark.parametrize("name", ["moving.webp", "moving.png"])
def test_an_animation_is_refused(add, name):
    noise(1).save(f"in/{name}", save_all=True, append_images=[noise(2)])
    assert f"{name}: is an animation" in add(status=1)


def test_a_phones_jpeg_with_a_second_frame_is_no_animation(add):
    noise(1).save("in/1.jpg", "MPO", save_all=True, append_images=[noise(2)])
    assert "Added 1 image" in add()


@pytest.mark.parametrize("folder", ["in", "in/all.zip"])
def test_a_zip_is_to_be_unpacked(add, folder):
    Path("in/all.zip").write_bytes(b"PK")
    assert "Unpack it" in add(folder=folder, status=1)


def test_a_prompt_has_the_same_limit_as_in_a_topic(column, add):
    noise(1).save("in/1.png")
    assert "over the limit of 10,000" in add("--prompt", "x" * 10_001, status=1)
    row = f"{WEEK},m,t,main,gender,woman,4,a source,4,{'x' * 10_001}"
    assert "over the limit of 10,000" in column.tally(row, header=f"{TALLY_HEADER},n,prompt", status=1).stderr
    assert snapshot() == {}


def test_the_same_pictures_in_another_week_are_refused(column, add):
    noise(1).save("in/1.png")
    add()
    noise(1).save("in/1.png", dpi=(72, 72))
    assert f"1 duplicate of images in {WEEK}/m/t/main" in add("--week", "2026-W41", status=1)
    assert len(column.table("samples")) == 1


@pytest.mark.parametrize("options", [[], ["--split"]])
def test_lost_files_are_noticed_and_the_originals_restore_them(column, add, options):
    for seed in range(5):
        noise(seed).save(f"in/{seed}.png")
    add(*options)
    for file in STORED.glob("0[12].png"):
        file.unlink()
    assert "No files:    2 images missing" in column.run("status").stdout
    (STORED / "03.png").write_bytes(b"something else")
    assert (
        "Would restore 3"
        in column.run("add", "in", "--topic", "t", "--model", "m", "--week", WEEK, "--dry-run", *options).stdout
    )
    assert "Restored 3 missing image files" in add(*options)
    assert "4 images verified" in column.run("check", "--hashes").stdout
    assert "No files" not in column.run("status").stdout
