"""Tries the installed wheel in a Python for Windows.

Usage: python in_python.py STEP    (a folder with t0.ply, t1.ply and the resolved.ply to match)
"""

import locale
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import buckram

assert sys.platform == "win32"
ROOT = Path(__file__).resolve().parents[2]
FOLDER = Path(shutil.copytree(sys.argv[1], "ткань 布🧵"))
STEP, EXPECTED = [FOLDER / "t0.ply", FOLDER / "t1.ply"], (FOLDER / "resolved.ply").read_bytes()

for code in re.findall(
    r"^```python\n(.*?)^```", (ROOT / "README.md").read_text("utf-8"), re.M | re.S
):
    exec(code)

x0, x1 = map(buckram.read_mesh, STEP)
scene = pickle.loads(pickle.dumps(buckram.Scene(x0)))
result = scene.resolve(x0, x1, thickness=1e-3, friction=0.3)
buckram.write_mesh(FOLDER / "結果.ply", result.positions, x0.faces)
assert result.collisions > 0 and (FOLDER / "結果.ply").read_bytes() == EXPECTED

program, out = Path(sys.executable).with_name("buckram.exe"), FOLDER / "итог.ply"
options = ["--thickness", "1e-3", "--friction", "0.3", "-o", out]
subprocess.run([program, "resolve", *STEP, *options], check=True, stdout=subprocess.DEVNULL)
assert out.read_bytes() == EXPECTED

# The library shares Python's C runtime, and so its locale.
locale.setlocale(locale.LC_ALL, "de-DE")
buckram.write_mesh(FOLDER / "point.obj", [[0.5, 1.5e30, 2]], [])
assert (FOLDER / "point.obj").read_bytes() == b"v 0.5 1.4999999999999999e+30 2\n"
assert buckram.read_mesh(FOLDER / "point.obj").positions.tolist() == [[0.5, 1.5e30, 2]]
assert locale.localeconv()["decimal_point"] == ","

simulation = buckram.Simulation("drape", resolution=8)
copy = pickle.loads(pickle.dumps(simulation))
assert simulation.advance().positions.tobytes() == copy.advance().positions.tobytes()
print("the wheel runs, and gives the bytes that Linux gives")
