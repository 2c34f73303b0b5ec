"""The linter of includes and type names passes a sound tree, and fails on each kind of fault."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

LINTER = Path(__file__).resolve().with_name("check_structure.py")
SOUND = {
    "kernels/math/vector.h": "typedef struct { double x, y, z; } vec;",
    "host/include/buckram/buckram.h": "typedef struct scene scene;",
    "host/base/array.h": '#include <buckram/buckram.h>\n#include "kernels/math/vector.h"',
    "host/scene/scene.h": '#include "../base/array.h"\nstruct scene { vec *x; };',
    "host/query/rays/rays.h": '#include "host/scene/scene.h"\ntypedef struct scene scene;',
    "host/query/fields/field.h": '#include "../rays/rays.h"\n#include <math.h>',
    "tests/test_fields.c": '#include "host/query/fields/field.h"',
}


def lint(added):
    """The linter's faults, for the sound tree with these files added."""
    files = SOUND | added
    with tempfile.TemporaryDirectory() as root:
        for name, text in files.items():
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_text(text + "\n")
        run = subprocess.run(
            [sys.executable, LINTER, *files], cwd=root, capture_output=True, text=True
        )
    assert run.returncode == (1 if run.stderr else 0) and "Traceback" not in run.stderr, run.stderr
    return run.stderr


class Includes(unittest.TestCase):
    def test_a_sound_tree_passes(self):
        self.assertEqual(lint({}), "")

    def test_only_one_folder_asks_the_system(self):
        for code in ("#include <sys/stat.h>", "#ifdef _WIN32\n#endif", 'f = fopen(name, "r");'):
            with self.subTest(code):
                self.assertIn("use host/system", lint({"host/io/a.c": code}))
                self.assertEqual(lint({"host/system/a.c": code}), "")
        self.assertEqual(lint({"host/io/a.c": "bk_open(a); heap->open(); // fopen()"}), "")

    def test_a_later_layer_is_refused_however_it_is_spelt(self):
        for name, include in [
            ("host/base/a.c", '"host/scene/scene.h"'),
            ("host/base/a.c", '"../scene/scene.h"'),
            ("host/base/a.c", "<host/scene/scene.h>"),
            ("kernels/query/a.h", "<buckram/buckram.h>"),
            ("kernels/base/a.h", '"../math/vector.h"'),
            ("host/tools/a.c", '"tests/test_fields.c"'),
        ]:
            with self.subTest(include):
                self.assertIn(f"{name}: includes", lint({name: f"#include {include}"}))

    def test_a_circle_within_a_layer_is_refused(self):
        faults = lint(
            {
                "host/query/rays/a.c": '#include "../query.h"',
                "host/query/query.h": '#include "fields/field.h"',
            }
        )
        self.assertEqual(faults.count("a circle of folders"), 1)
        self.assertIn("host/query/rays/a.c includes host/query/query.h", faults)

    def test_a_new_folder_needs_a_place(self):
        self.assertIn("not among the LAYERS", lint({"host/new/a.c": ""}))


class Types(unittest.TestCase):
    def test_each_kind_of_definition_counts(self):
        for text in [
            "typedef struct { int a, b[2]; } vec;",
            "struct vec { int a; };",
            "union vec { int a; };",
            "enum vec { A };",
            "typedef struct other { int a; } *pointer, vec;",
            "typedef float vec[3];",
            "typedef float vec __attribute__((vector_size(16)));",
            "typedef void (*vec)(int a, int b);",
            "typedef void vec(int a, int b);",
            "void f(void) { typedef int vec; }",
            "#if A\ntypedef int vec;\n#endif",
        ]:
            with self.subTest(text):
                self.assertIn("the type vec is defined", lint({"tests/a.c": text}))

    def test_uses_comments_and_strings_do_not(self):
        text = '// typedef int vec;\nchar *s = "struct vec {";\ntypedef struct { vec v; } ray;'
        self.assertEqual(lint({"host/io/a.c": text}), "")

    def test_branches_of_one_condition_are_one_meaning(self):
        branches = "#if A\ntypedef int word;\n#elif B\ntypedef char word;\n#endif\n"
        self.assertEqual(lint({"host/io/a.c": branches}), "")
        faults = lint({"host/io/a.c": branches + "void f(void) { typedef long word; }"})
        self.assertIn("host/io/a.c:2, host/io/a.c:4, host/io/a.c:6", faults)
