"""Runs the command line."""

import sys

from typer.testing import CliRunner

from ourworld.cli import app

COMMAND = [sys.executable, "-m", "ourworld"]  # for a test that needs a process of its own


def run_ourworld(*arguments, status=0):
    """Runs a command in this process, and checks its exit status. With `status=None`, any will do."""
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert status in (None, result.exit_code), result.output
    return result
