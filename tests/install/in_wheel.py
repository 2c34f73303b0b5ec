"""Tries the installed package as a user would, with nothing but NumPy beside it.

Usage: python in_wheel.py STEP    (a folder with t0.ply, t1.ply and the resolved.ply to match)
"""

import importlib.metadata
import importlib.util
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import buckram

ROOT = Path(__file__).resolve().parents[2]
STEP = Path(sys.argv[1]).resolve()
BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# Neither a C compiler, nor gnuplot, nor OpenCL comes with the wheel.
NEEDS_MORE = re.compile(r"^cc |--plot|verify|opencl", re.MULTILINE)
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def run(*command, codes=(0,)):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode in codes, f"{command} gave {done.returncode}:\n{done.stderr}"


def check_files():
    files = importlib.metadata.files("buckram")
    assert "py.typed" in {file.name for file in files}
    licences = {file.name for file in files if file.parent.name == "licenses"}
    assert licences == {"LICENSE", "hwloc.txt", "jansson.txt", "xxhash.txt"}, licences


def check_bytes():
    step, expected = [STEP / "t0.ply", STEP / "t1.ply"], (STEP / "resolved.ply").read_bytes()
    for program in (["buckram"], [sys.executable, "-m", "buckram"]):
        run(*program, "resolve", *step, "--thickness", "1e-3", "--friction", "0.3", "-o", "out.ply")
        assert Path("out.ply").read_bytes() == expected
        Path("out.ply").unlink()
        run(*program, "resolve", "absent.ply", "absent.ply", "-o", "out.ply", codes=[2])
    x0, x1 = map(buckram.read_mesh, step)
    result = buckram.Scene(x0).resolve(x0, x1, thickness=1e-3, friction=0.3)
    buckram.write_mesh("out.ply", result.positions, x0.faces)
    assert result.collisions > 0 and Path("out.ply").read_bytes() == expected


def run_python(code, name):
    modules = set(re.findall(r"^(?:import|from) (\w+)", code, re.MULTILINE))
    if absent := sorted(module for module in modules if not importlib.util.find_spec(module)):
        print(f"left out {name}, which needs {', '.join(absent)}")
    else:
        Path("example.py").write_text(code)
        run(sys.executable, "example.py")


def check_page(page):
    blocks = BLOCK.findall(page.read_text())
    for language, label, code in blocks:
        if language == "sh" and not label and not NEEDS_MORE.search(code):
            run("bash", "-euo", "pipefail", "-c", code)
        elif "." in label and "/" not in label:
            Path(label).write_text(code)
    if code := "".join(code for *kind, code in blocks if kind == ["python", ""]):
        run_python(code, page.name)


def in_empty_folder(check, *arguments):
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        check(*arguments)
        os.chdir(ROOT)


check_files()
in_empty_folder(check_bytes)
for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]:
    in_empty_folder(check_page, page)
for example in sorted((ROOT / "examples").glob("*.py")):
    in_empty_folder(run_python, example.read_text(), example.name)
print("the examples ran, and the bytes are the same")
