"""The checks and pictures of simulated frames are right, and can fail."""

import unittest

import numpy as np

from formats import Mesh
from raster import Surface, camera_on, corner_normals, draw
from rods import count_crossings
from sequences import faults, summarise

FLOOR = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
JUST_ABOVE = float(np.nextafter(0.5, 1))


def crossings(points, triangles, edges, prescribed=False):
    mesh = Mesh(
        np.array(points, float), np.array(triangles, np.int32).reshape(-1, 3), np.array(edges)
    )
    return count_crossings(mesh, np.full(len(points), prescribed))


class Rods(unittest.TestCase):
    def against_floor(self, p, q, **more):
        return crossings([*FLOOR, p, q], [[0, 1, 2]], [[3, 4]], **more)

    def test_a_rod_through_a_face_counts_unless_all_is_prescribed(self):
        self.assertEqual(self.against_floor([0.2, 0.2, -1], [0.2, 0.2, 1]), 1)
        self.assertEqual(self.against_floor([0.2, 0.2, -1], [0.2, 0.2, 1], prescribed=True), 0)

    def test_the_last_bit_decides(self):
        self.assertEqual(self.against_floor([0.5, 0.5, -1], [0.5, 0.5, 1]), 1)
        self.assertEqual(self.against_floor([0.5, JUST_ABOVE, -1], [0.5, JUST_ABOVE, 1]), 0)

    def test_a_rod_in_the_plane_of_a_face(self):
        self.assertEqual(self.against_floor([0.1, 0.1, 0], [0.2, 0.2, 0]), 1)
        self.assertEqual(self.against_floor([-1, 0.5, 0], [2, 0.5, 0]), 1)
        self.assertEqual(self.against_floor([0.6, 0.6, 0], [1, 1, 0]), 0)

    def test_rods_meet_each_other_but_not_their_neighbours(self):
        cross = [[0, 0, 0], [1, 1, 1], [0, 1, 0.5], [1, 0, 0.5]]
        self.assertEqual(crossings(cross, [], [[0, 1], [2, 3]]), 1)
        cross[3][2] = JUST_ABOVE
        self.assertEqual(crossings(cross, [], [[0, 1], [1, 2], [2, 3]]), 0)


class Sequences(unittest.TestCase):
    def test_the_summary_adds_up_the_frames(self):
        frame = {
            "backend": "cpu", "vertices": 10, "triangles": 8, "steps": 5, "retries": 0,
            "rigid_vertices": 2, "pinched": [], "digest": "a",
            "seconds": {"total": 0.25, "dynamics": 0.125}, "time": 1.0,
        }  # fmt: skip
        summary = summarise([frame, frame])
        self.assertEqual((summary["frames_a_second"], summary["real_time"]), (4, 2))
        self.assertEqual(summary["fail_safe_share"], 0.04)

    def test_intersections_and_different_bytes_are_faults(self):
        good = {"backend": "cpu", "intersections": 0, "digest": "a"}
        self.assertEqual(faults([good, good]), [])
        self.assertEqual(len(faults([good, good | {"intersections": 1, "digest": "b"}])), 2)


class Pictures(unittest.TestCase):
    def test_the_nearer_triangle_hides_the_other(self):
        points = np.array([*FLOOR, *FLOOR], float) + np.repeat([[0, 0, 1], [0, 0, 0]], 3, 0)
        triangles = np.arange(6).reshape(2, 3)
        colours = np.array([[[1.0, 0, 0]] * 2, [[0, 0, 1.0]] * 2])
        normals = corner_normals(points, triangles, np.zeros(2, bool))
        camera = camera_on(points, 0, 0, 20, 20)
        image = draw(Surface(points[triangles], normals, colours), camera, camera)
        self.assertEqual(list(image[15, 5] > 0), [True, False, False])
        self.assertEqual(list(image[3, 17]), [1, 1, 1])
