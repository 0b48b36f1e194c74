"""Runs the job again and again, with a mishap at a random write in each life. Prints how many struck.

Each life is a fork of this process, which has done the slow imports once.
"""

import errno
import os
import random
import signal
import sys

import openai  # noqa: F401

from ourworld.cli import app
from ourworld.coding import Coder
from tests.harness.stand_ins import read_colours


def live(mishap, writes):
    def strike(event, arguments):
        nonlocal writes
        creates = event == "open" and "w" in str(arguments[1])
        if not (creates or event == "os.rename"):
            return
        writes -= 1
        if writes < 0 and mishap == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        if writes < 0 and creates:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), arguments[0])

    sys.addaudithook(strike)
    os._exit(app(["run"], standalone_mode=False) or 0)


if __name__ == "__main__":
    mishap, lives, longest = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    Coder.read = read_colours
    chance = random.Random(1)
    struck = 0
    for _ in range(lives):
        writes = chance.randrange(longest)
        if not (child := os.fork()):
            live(mishap, writes)
        struck += os.waitpid(child, 0)[1] != 0
    print(struck)
