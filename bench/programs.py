"""Runs Buckram and the peers and judges."""

import json
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from formats import BenchError, Mesh

Report = dict[str, Any]

EXIT_DONE_IN_PART, EXIT_RESOURCE_FAILED = 3, 4
EXIT_OUT_OF_TIME = 128 + signal.SIGALRM


class ResourceError(BenchError):
    """A device, the memory or a memory budget did not suffice."""


@dataclass(frozen=True)
class Toolkit:
    """How the IPC Toolkit runs."""

    broad_phase: str
    narrow_phase: str
    seconds: float
    """The limit for each of its tasks."""


@dataclass(frozen=True)
class Programs:
    build: Path

    def buckram(self, *arguments: str | Path) -> Report:
        return self._report([self.build / "buckram", *arguments, "--json"])

    def generate(self, name: str, triangles: int, folder: Path) -> Report:
        return self.buckram("generate", name, f"--triangles={triangles}", "-o", folder)

    def simulate(self, scene: str, folder: Path, options: list[str]) -> list[Report]:
        """A report for each frame."""
        program = self.build / "buckram"
        output, _ = self._run([program, "simulate", scene, "-o", folder, "--json", *options])
        return [json.loads(line) for line in output.splitlines()]

    def toolkit(self, how: Toolkit, task: str, folder: Path, repeats: int, pairs: Path) -> Report:
        """What the task had found when it ended, or when its time did."""
        script = Path(__file__).with_name("toolkit.py")
        settings = how.broad_phase, how.narrow_phase, str(how.seconds), str(repeats)
        return self._report([sys.executable, script, task, folder, *settings, pairs])

    def barrier(self, how: Toolkit, mesh: Path, distance: float, repeats: int) -> Report:
        settings = repr(distance), how.broad_phase, str(repeats)
        return self.peer(Path(sys.executable), "toolkit_barrier.py", self.build, mesh, *settings)

    def peer(self, python: Path, script: str, *arguments: str | Path) -> Report:
        """A script of this folder, under the Python that has its simulator."""
        return self._report([python, Path(__file__).with_name(script), *arguments])

    def truncation(self, folder: Path, repeats: int, backend: list[str]) -> list[Report]:
        python = Path(sys.executable)
        report = self.peer(python, "truncation.py", self.build, str(repeats), folder, *backend)
        return list(report["settings"])

    def worlds(self, kind: str, repeats: int, backend: list[str]) -> Report:
        options = [f"--repeats={repeats}", *backend]
        return self.peer(Path(sys.executable), "worlds.py", self.build, kind, *options)

    def classic(self, scene: str, shared: Path, repeats: int) -> Report:
        options = f"--shared={shared}", f"--repeats={repeats}"
        return self.peer(Path(sys.executable), "classic.py", self.build, scene, *options)

    def haptics(self) -> Report:
        return self.peer(Path(sys.executable), "haptics.py", self.build)

    def baseline(self, start: Mesh, end: Mesh, repeats: int, pairs: Path | None = None) -> Report:
        command: list[str | Path] = [self.build / "bench/embree_baseline", str(repeats)]
        command += [pairs] if pairs else []
        return self._report(command, _judge_input(start.triangles, start.positions, end.positions))

    def embree_queries(self, mesh: Mesh, *arguments: str | Path) -> Report:
        command = [self.build / "bench/embree_queries", *arguments]
        return self._report(command, _judge_input(mesh.triangles, mesh.positions))

    def intersections(self, mesh: Mesh) -> int:
        judge = self.build / "bench/count_intersections"
        output, _ = self._run([judge], _judge_input(mesh.triangles, mesh.positions))
        return int(output.split()[0])

    def cgal(self, mesh: Mesh, repeats: int) -> Report:
        """Empty where CGAL was not found."""
        peer = self.build / "bench/cgal_intersections"
        stdin = _judge_input(mesh.triangles, mesh.positions)
        return self._report([peer, str(repeats)], stdin) if peer.exists() else {}

    def _report(self, command: list[str | Path], stdin: bytes = b"") -> Report:
        output, peak = self._run(command, stdin)
        return {**json.loads(output.splitlines()[-1]), "peak_resident_memory": peak}

    def _run(self, command: list[str | Path], stdin: bytes = b"") -> tuple[str, int]:
        """The command's output and its peak memory."""
        launcher = self.build / "bench/peak_memory"
        for program in (Path(command[0]), launcher):
            if not program.exists():
                raise BenchError(f"{program} is missing; `./dev bench` builds it")
        done = subprocess.run([launcher, *command], input=stdin, capture_output=True, check=False)
        if done.returncode not in (0, EXIT_DONE_IN_PART, EXIT_OUT_OF_TIME):
            words, cause = " ".join(map(str, command)), done.stderr.decode(errors="replace")
            kind = ResourceError if done.returncode == EXIT_RESOURCE_FAILED else BenchError
            raise kind(f"`{words}` ended with {done.returncode}: {cause.strip()}")
        output, _, peak = done.stdout.decode().rstrip().rpartition("\n")
        return output, int(peak)


def _judge_input(triangles: NDArray[np.int32], *frames: NDArray[np.float64]) -> bytes:
    counts = np.array([len(frames[0]), len(triangles)], np.int64)
    return b"".join([counts.tobytes(), *(frame.tobytes() for frame in frames), triangles.tobytes()])
