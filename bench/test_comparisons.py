"""The figures of recorded frames and of other simulators are right."""

import tempfile
import unittest
from pathlib import Path

import numpy as np

from formats import BenchError, Mesh
from replays import check_replay, join, mesh_files, summarise
from simulators import judge
from tables import render

TRIANGLE = Mesh(np.array([[0.0, 0, 0], [1, 0, 0], [0, 0, 1]]), np.array([[0, 1, 2]], np.int32))
EMPTY = {"devices": [], "repeats": 1, "resolve_repeats": 1, "steps": []}


def rows(*steps):
    keys = "total_seconds", "pinched", "tangled"
    return [{"step": k, **dict(zip(keys, step, strict=True))} for k, step in enumerate(steps)]


class Replays(unittest.TestCase):
    def folder(self, *names):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name in names:
            (folder / name).touch()
        return folder

    def test_each_step_is_held_against_its_own_baseline(self):
        detect = rows((0.25, 0, 0), (1, 0, 0), (0.5, 0, 0), (1, 0, 0))
        resolve = rows((0.5, 0, 0), (0.5, 0, 0), (4, 3, 0), (24, 0, 2))
        ratios = summarise([1, 2, 4, 8], detect, resolve)
        self.assertEqual(
            {key: (r["median"], r["worst"], r["worst_step"]) for key, r in ratios.items()},
            {"detect": (6, 2, 1), "without_pinch": (0.375, 0.5, 0), "with_pinch": (2, 3, 3)},
        )
        replay = {"scene": "a", "triangles": 1, "settings": [], "faults": ["it broke"]}
        text = render(
            EMPTY | {"replays": [replay | {"runs": [{"backend": "cpu", "ratios": ratios}]}]}
        )
        self.assertRegex(
            text, r"resolve, pinch: time / B +\| +2 \| +14000 \| +6000 \| +2.00 \| +3.00"
        )
        self.assertIn("FAULT in a: it broke", text)
        self.assertNotIn("with_pinch", summarise([1], detect[:1], resolve[:1]))

    def test_frames_are_taken_in_the_order_of_their_numbers(self):
        folder = self.folder("f_10.ply", "f_2.OBJ", "f_-1.ply", ".f_3.ply", "notes.txt")
        self.assertEqual([p.name for p in mesh_files(folder)], ["f_-1.ply", "f_2.OBJ", "f_10.ply"])

    def test_an_obstacle_is_numbered_after_the_mesh(self):
        self.assertEqual(join([TRIANGLE, TRIANGLE]).triangles.tolist(), [[0, 1, 2], [3, 4, 5]])

    def test_bad_recordings_are_refused(self):
        one, two, three = (self.folder(*(f"{k}.ply" for k in range(n))) for n in (1, 2, 3))
        check_replay(f"{three},{one},{three},{two / '0.ply'}", one)
        for text, words in (
            ("garment", "not a folder"),
            (f"{one}", "fewer than two"),
            (f"{two},{one / 'absent.ply'}", "does not exist"),
            (f"{three},{two}", "each of 3 frames"),
        ):
            with self.assertRaisesRegex(BenchError, words):
                check_replay(text, one)


class Simulators(unittest.TestCase):
    def test_every_frame_is_judged(self):
        class Judge:
            def intersections(self, mesh):
                return int(mesh.positions.max())

        frames = [
            Mesh(3 * TRIANGLE.positions, TRIANGLE.triangles),
            Mesh(TRIANGLE.positions - [0, 0.5, 0], TRIANGLE.triangles),
        ]
        found = judge(Judge(), TRIANGLE, frames, np.ones(3, bool))
        self.assertEqual((found["intersections"], found["drop"]), ([3, 1], 0.5))
        self.assertAlmostEqual(found["largest_stretch"], 3)
        runs = [found | {"program": "p", "method": "", "frame_seconds": [t, 3 * t]} for t in (1, 4)]
        text = render(EMPTY | {"simulators": [{"scene": "s", "runs": runs, "faults": []}]})
        self.assertRegex(text, r"8000 \| +4.0 \| +12000 \| +4 \| +2 \| +3.000 \| +0.500")
