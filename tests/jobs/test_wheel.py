import os
import subprocess
import sys
import zipfile

from tests.harness.commands import COMMAND
from tests.harness.files import REPOSITORY


def test_the_wheel_carries_all_that_a_new_column_needs(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=REPOSITORY, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}

    def run(*command, cwd=tmp_path):
        return subprocess.run(command, cwd=cwd, env=environment, check=True, capture_output=True, text=True).stdout

    assert "installed" in run(sys.executable, "-c", "import ourworld; print(ourworld.__file__)")
    run(*COMMAND, "init", "column")
    column = tmp_path / "column"
    archived_study = {folder.name for folder in REPOSITORY.glob("archive/2022-W42/*/*")}
    starters = {file.stem for file in REPOSITORY.glob("prompts/*")} - archived_study
    assert {file.stem for file in column.glob("prompts/*")} == starters
    (column / "tally.csv").write_text(
        "week,model,topic,variant,feature,category,count,n,source\n2026-W40,m,nurses,main,age,Under 40,40,40,s\n"
    )
    run(*COMMAND, "tally", "tally.csv", cwd=column)
    run(*COMMAND, "build", cwd=column)
    assert "Nurses" in (column / "site/index.html").read_text()
