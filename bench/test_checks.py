"""The benchmark's judgements are right, and can fail."""

import copy
import struct
import tempfile
import unittest
from pathlib import Path

import numpy as np

from checks import faults, quality, score
from formats import BenchError, Mesh, read_pairs, read_ply
from measure import median_edge
from tables import render

HEADER = """ply
format {} 1.0
element vertex 3
property float x
property float y
property double z
element face 1
property list uchar int vertex_indices
end_header
"""
POINTS = [[0.5, 0, 0.1], [1, 0, 0], [0, 2, 0]]


class Files(unittest.TestCase):
    def file(self, content):
        path = Path(self.enterContext(tempfile.TemporaryDirectory())) / "file"
        path.write_bytes(content)
        return path

    def test_every_ply_encoding_reads_alike(self):
        bodies = {"ascii": b"0.5 0 0.1\n1 0 0\n0 2 0\n3 2 0 1\n"}
        for encoding, order in (("binary_little_endian", "<"), ("binary_big_endian", ">")):
            vertices = b"".join(struct.pack(order + "ffd", *point) for point in POINTS)
            bodies[encoding] = vertices + struct.pack(order + "B3i", 3, 2, 0, 1)
        for encoding, body in bodies.items():
            mesh = read_ply(self.file(HEADER.format(encoding).encode() + body))
            self.assertEqual(mesh.positions.tolist(), POINTS)
            self.assertEqual(mesh.triangles.tolist(), [[2, 0, 1]])

    def test_a_cut_file_is_refused(self):
        for encoding in ("ascii", "binary_big_endian"):
            with self.assertRaisesRegex(BenchError, "file is not a triangle mesh"):
                read_ply(self.file(HEADER.format(encoding).encode() + b"0 0 0\n"))

    def test_scores_ignore_order_but_not_roles_or_repeats(self):
        truth = read_pairs(self.file(b"type,v0,v1,v2,v3\nvf,9,1,2,3\nee,1,2,3,4\nee,5,6,7,8\n"))
        found = b"vf,9,3,1,2,0.5\nvf,1,9,2,3,0.5\nee,4,3,2,1,0.5\nee,1,2,3,4,0.5\nee,5,7,6,8,0\n"
        self.assertEqual(score(read_pairs(self.file(found)), set(truth)), {"missed": 1, "extra": 3})

    def test_a_bad_pair_names_its_line(self):
        with self.assertRaisesRegex(BenchError, "file:2:"):
            read_pairs(self.file(b"vf,0,1,2,3\nee,1,2\n"))


class Judgements(unittest.TestCase):
    def test_deviation_and_moved_vertices(self):
        def mesh(*heights):
            return Mesh(np.array([[0.0, y, 0.0] for y in heights]), np.empty((0, 3), np.int32))

        self.assertEqual(
            quality(mesh(0, 0), mesh(3, 4), mesh(3, 3)), {"deviation": 0.2, "moved_vertices": 1}
        )

    def test_the_median_edge_counts_a_shared_edge_once(self):
        points = np.array([[0.0, 0, 0], [3, 0, 0], [0, 4, 0], [-1, 0, 0]])
        self.assertEqual(median_edge(Mesh(points, np.array([[0, 1, 2], [1, 0, 3]], np.int32))), 4)

    def test_each_broken_guarantee_is_a_fault(self):
        resolution = {"digest": "2", "pairs_after": 0, "touching": [], "intersections": 7}
        run = {
            "backend": "cpu",
            "detect": {"digest": "1", "missed": 0, "earliest_toi": 0.5},
            "earliest": {"digest": "3", "earliest_toi": 0.5},
            "resolve": resolution,
            "thick": dict(resolution),
            "limited": {"digest": "1", "budget": 9, "peak_memory": 9},
        }
        self.assertEqual(faults({"intersections": 7, "runs": [run, run]}), [])
        for command, key, value, words in (
            ("detect", "missed", 1, "missed 1"),
            ("detect", "digest", "0", "differ in detect"),
            ("earliest", "earliest_toi", 0.6, "not the least"),
            ("resolve", "digest", "0", "differ in resolve"),
            ("resolve", "pairs_after", 2, "left 2"),
            ("thick", "intersections", 8, "intersections in thick"),
            ("limited", "digest", "0", "under a memory budget"),
            ("limited", "peak_memory", 10, "exceeded"),
        ):
            broken = copy.deepcopy(run)
            broken[command][key] = value
            self.assertIn(words, faults({"intersections": 7, "runs": [run, broken]})[-1])
        (fault,) = faults({"runs": [], "threads": {"detect": [run["detect"], run["earliest"]]}})
        self.assertIn("one thread", fault)


class Tables(unittest.TestCase):
    def test_ratios_and_bounds(self):
        def step(triangles, seconds, toolkit):
            earliest = {"seconds": {"total": seconds}, "earliest_toi": None}
            return {
                "scene": "pile",
                "triangles": triangles,
                "toolkit": {
                    "version": "1",
                    "broad_phase": "LBVH",
                    "narrow_phase": "A",
                    "limit": 10,
                    **toolkit,
                },
                "runs": [{"backend": "cpu", "earliest": earliest}],
                "faults": [],
            }

        steps = [step(100, 0.25, {"seconds": 2, "step_size": 1}), step(1000, 4, {})]
        text = render({"devices": [], "repeats": 1, "resolve_repeats": 1, "steps": steps})
        self.assertRegex(text, r"cpu +\| +250 \| +8.0 \|")
        self.assertRegex(text, r"cpu +\| +4000 \| +> 2.5 \|")
        self.assertRegex(text, r"4,000,000 \| +100 \| +1.60 \|")
