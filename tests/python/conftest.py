import json
import subprocess

import pytest

import buckram
from samples import PROGRAM, ROOT


@pytest.fixture(scope="session")
def program():
    """Runs the command line, which is $BUCKRAM_PROGRAM or build/buckram, and parses its JSON."""

    def run(*arguments):
        command = [PROGRAM, *map(str, arguments), "--backend", "cpu", "--threads", "1", "--json"]
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        return json.loads(output.splitlines()[-1])

    return run


@pytest.fixture(scope="session")
def twist():
    return [buckram.read_mesh(ROOT / "data/twist" / name) for name in ("t0.ply", "t1.ply")]
