"""What the program and the package offer, as lines of `kind subject: items`.

`python tests/python/surface.py` prints them, from which additions are copied into promised.txt.
"""

import dataclasses
import inspect
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

import buckram
from samples import CPU, FACES, PROGRAM, X0, X1

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
CORNERS = ",".join(f"{a}{k}_t{t}" for t in (0, 1) for k in range(4) for a in "xyz")
TWO_OBJECTS = '{"version": 1, "objects": [{"mesh": "floor.obj"}, {"mesh": "above.obj"}]}'
INPUTS = {
    "t0.obj": TRIANGLE + "v 0.25 0.25 1\n",
    "t1.obj": TRIANGLE + "v 0.25 0.25 -1\n",
    "floor.obj": TRIANGLE,
    "above.obj": TRIANGLE.replace(" 0\n", " 1\n"),
    "points.csv": "x,y,z\n0,0,1\n",
    "rays.csv": "x,y,z,dx,dy,dz\n0,0,1,0,0,-1\n",
    "queries.csv": f"type,{CORNERS}\nvf{',0' * 24}\n",
    "objects.json": TWO_OBJECTS,
}
# Each table is written to the name of its option.
RUNS = (
    "devices",
    "detect t0.obj t1.obj --pairs pairs --safe-times safe-times",
    "resolve t0.obj t1.obj -o out.obj --pairs pairs --velocities velocities --contacts contacts "
    "--zones zones",
    "bench t0.obj t1.obj --csv csv",
    "ccd queries.csv -o output",
    "proximity t0.obj --distance 2 --pairs pairs",
    "distance floor.obj above.obj --pairs pairs",
    "closest floor.obj points.csv -o output",
    "rays floor.obj rays.csv -o output",
    "field floor.obj points.csv --tolerance 0.5 --unsigned -o output",
    "intersections t0.obj --pairs pairs",
    "untangle t0.obj -o out.obj --pairs pairs",
    "sweep objects.json --pairs pairs",
    "convex objects.json -o output",
    "dent objects.json -o dented",
    "simulate pulley --frames 1 -o run",
    "generate pile --triangles 1000 -o step",
    "convert t0.obj -o out.ply",
    "verify t0.obj t1.obj",
)
TABLES = ("pairs", "safe-times", "velocities", "contacts", "zones", "csv", "output")


def _run(*words, folder=None):
    # The program's own tests keep the built kernels there.
    environment = {**os.environ, "XDG_CACHE_HOME": str(PROGRAM.parent / "cache")}
    command = [PROGRAM, *words]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def _options():
    """Each one by its name, with `=` if it takes a value, and once for each value of a choice."""
    for command in re.findall(r"^  ([a-z]+) ", _run("--help").stdout, re.MULTILINE):
        text = _run("help", command).stdout.partition("for diagnosis:")[0]
        items = ["-o="] if "\n  -o, " in text else []
        for name, value in re.findall(r"^  (?:-o, )?(--[a-z-]+) (\S*)", text, re.MULTILINE):
            choices = value.split("|") if "|" in value else [""]
            items += [f"{name}={choice}" for choice in choices] if value else [name]
        yield f"options {command}", items


def _keys(value, path=""):
    """Each one's path and type. A list of objects shows the keys of its first."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        value = value[0]
    if isinstance(value, dict):
        return [key for name, item in value.items() for key in _keys(item, f"{path}.{name}")]
    return [path[1:] if value is None else f"{path[1:]}:{type(value).__name__}"]


def _outputs(folder, options):
    for name, text in INPUTS.items():
        (folder / name).write_text(text)
    has_opencl = len(buckram.devices()) > 1
    for line in RUNS:
        command, *words = line.split()
        if command == "verify" and not has_opencl:
            continue
        if command != "verify" and "--backend=cpu" in options[f"options {command}"]:
            words += ["--backend=cpu", "--threads=1"]
        run = _run(command, *words, "--json", folder=folder)
        assert run.returncode == 0, run.stderr
        report = json.loads(run.stdout)
        if command == "devices":
            report["devices"] = []  # Each has the keys of "cpu".
        yield f"keys {command}", _keys(report)
        for table in (name for name in TABLES if name in words):
            header = (folder / table).read_text().partition("\n")[0]
            yield f"columns {command} --{table}", header.split(",")
    yield "keys buckram-run.json", _keys(json.loads((folder / "run/buckram-run.json").read_text()))


def _parameters(name, function):
    groups = {"positional": [], "keywords": []}
    for p in inspect.signature(function).parameters.values():
        item = p.name if p.default is p.empty else f"{p.name}={p.default!r}".replace(" ", "")
        if p.name != "self":
            group = groups["positional" if p.kind == p.POSITIONAL_OR_KEYWORD else "keywords"]
            group.append(f"**{item}" if p.kind == p.VAR_KEYWORD else item)
    return [(f"{kind} {name}", items) for kind, items in groups.items() if items]


def _package():
    made = (
        buckram.Scene(X0, FACES, **CPU),
        buckram.DistanceField(X0, FACES, tolerance=0.5, signed=False, **CPU),
        buckram.Simulation("pulley", **CPU),
        buckram.ConvexSet([X0], **CPU),
    )
    instances = {type(instance): instance for instance in made}
    yield "names buckram", ["__version__", *buckram.__all__]
    yield "keys Hits.seconds", list(made[0].detect(X0, X1).seconds)
    yield "keys Frame.seconds", list(made[2].frame.seconds)
    for name in buckram.__all__:
        thing = getattr(buckram, name)
        if inspect.isfunction(thing) or thing in (*instances, buckram.Mesh):
            yield from _parameters(name, thing)
        if inspect.isfunction(thing) or issubclass(thing, Warning):
            continue
        members = set(dir(instances.get(thing, thing)))
        if dataclasses.is_dataclass(thing):
            members |= {field.name for field in dataclasses.fields(thing)}
        protocols = ("__len__", "__iter__", "__enter__")
        public = sorted(member for member in members if member[0] != "_" or member in protocols)
        yield f"names {name}", public
        for member in public:
            if inspect.isfunction(getattr(thing, member, None)):
                yield from _parameters(f"{name}.{member}", getattr(thing, member))


def surface():
    """From `kind subject` to its items."""
    found = dict(_options())
    with tempfile.TemporaryDirectory() as folder:
        found.update(dict(_outputs(Path(folder), found)))
    found.update(_package())
    return found


if __name__ == "__main__":
    for subject, items in surface().items():
        print(f"{subject}: {' '.join(items)}")
