import json
import os
import subprocess
from pathlib import Path

import pytest

import buckram
from samples import ROOT


@pytest.fixture(scope="session")
def program():
    """Runs the command line, which is $BUCKRAM_PROGRAM or build/buckram, and parses its JSON."""
    path = Path(os.environ.get("BUCKRAM_PROGRAM", ROOT / "build/buckram")).resolve()

    def run(*arguments):
        command = [path, *map(str, arguments), "--backend", "cpu", "--threads", "1", "--json"]
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        return json.loads(output.splitlines()[-1])

    return run


@pytest.fixture(scope="session")
def twist():
    return [buckram.read_mesh(ROOT / "data/twist" / name) for name in ("t0.ply", "t1.ply")]
