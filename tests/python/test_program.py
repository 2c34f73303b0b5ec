"""`python -m buckram` behaves as the program itself does."""

import os
import signal
import subprocess
import sys

import pytest

from samples import PROGRAM, ROOT

MODULE = [sys.executable, "-m", "buckram"]


@pytest.mark.parametrize(
    ("arguments", "code"),
    [(["--version"], 0), (["detect", "ab sent $ü.ply", b"\xff.ply"], 2), ([], 2)],
)
def test_arguments_output_and_exit_codes(arguments, code):
    ours, theirs = (
        subprocess.run([*start, *arguments], capture_output=True) for start in (MODULE, [PROGRAM])
    )
    assert (ours.returncode, ours.stdout, ours.stderr) == (code, theirs.stdout, theirs.stderr)


def test_a_closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    ours, theirs = (
        subprocess.run([*start, "--help"], stdout=writer, stderr=subprocess.PIPE)
        for start in (MODULE, [PROGRAM])
    )
    os.close(writer)
    assert (ours.returncode, ours.stderr) == (theirs.returncode, theirs.stderr)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_reaches_the_program(number, tmp_path):
    """It stops a simulation between two steps, and says how to go on."""
    scene = ROOT / "data/scenes/drape.json"
    options = [
        "--resolution",
        "6",
        "--frames",
        "9000",
        "--backend",
        "cpu",
        "--json",
        "-o",
        tmp_path,
    ]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*MODULE, "simulate", scene, *options], **pipes) as process:
        process.stdout.readline()
        process.send_signal(number)
        message = process.communicate()[1]
    assert process.returncode in (-number, 128 + number)
    assert message.startswith("buckram: stopped after frame") and message.count("\n") == 1
