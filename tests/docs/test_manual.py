#!/usr/bin/env python3
"""The manual's commands run, and its links and paths lead somewhere.

Each page's blocks are taken in order, in an empty folder. The words after the fence say how:

    sh               is run, with the build in $BUCKRAM_BUILD in place of an installation
    sh no-run        is left out, since it installs, takes long or needs a display
    text output      is what the last commands printed
    c NAME           is saved under that name, as is any other language
    c examples/NAME  is an excerpt of that example, which has a test of its own

Python blocks need NumPy, so tests/python/test_documents.py runs them.
"""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUCKRAM_BUILD", ROOT / "build")).resolve()
GUIDES = [ROOT / "README.md", *sorted((ROOT / "docs/guides").glob("*.md"))]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w*) ?(\S*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FOLDERS = "bench|data|docs|examples|fallback_cpu|host|kernels|plugins|python|scripts|tests"


def environment(folder):
    for library in ("buckram", "buckram-io"):
        (folder / f"{library}.pc").write_text(
            f"Name: {library}\nDescription: the build\nVersion: 0\n"
            f"Cflags: -I{ROOT}/host/include -Wall -Werror\nLibs: -L{BUILD} -l{library}\n"
        )
    paths = {"PKG_CONFIG_PATH": str(folder), "LD_LIBRARY_PATH": str(BUILD)}
    return {**os.environ, **paths, "PATH": f"{BUILD}:{os.environ['PATH']}"}


def unindented(code):
    return "\n".join(line.strip() for line in code.splitlines())


def first_failure(text):
    """Follows a page's blocks. Returns what went wrong, or None."""
    with tempfile.TemporaryDirectory() as name:
        folder, printed = Path(name), None
        settings = {"cwd": folder, "env": environment(folder), "capture_output": True, "text": True}
        for language, label, code in BLOCK.findall(text):
            if language == "sh" and label != "no-run":
                run = subprocess.run(["bash", "-euxo", "pipefail", "-c", code], **settings)
                if run.returncode:
                    return run.stderr
                printed = run.stdout
            elif label == "output":
                if printed != code:
                    return f"printed {printed!r}, not {code!r}"
            elif label.startswith("examples/"):
                if unindented(code) not in unindented((ROOT / label).read_text()):
                    return f"{label} lacks\n{code}"
            elif "." in label:
                (folder / label).write_text(code)
    return None


def anchors(page):
    titles = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    titles = [re.sub(r"\]\(.*?\)", "", title).lower() for title in titles]
    return {re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles}


def dead_ends(page, text):
    """The links, and the paths of the project, that lead nowhere."""
    dead = []
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", text)):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            dead.append(f"{path}#{anchor}")
    paths = re.findall(rf"(?<![\w/.-])(?:{FOLDERS})/[\w/.-]*\w", text)
    return dead + [path for path in paths if "NAME" not in path and not (ROOT / path).exists()]


class Manual(unittest.TestCase):
    def test_the_blocks_run(self):
        for page in PAGES:
            with self.subTest(page.name):
                self.assertIsNone(first_failure(page.read_text()))

    def test_no_c_code_of_a_guide_escapes(self):
        for page in GUIDES:
            self.assertNotIn("```c\n", page.read_text(), page.name)

    def test_links_and_paths_exist(self):
        for page in PAGES:
            with self.subTest(page.name):
                self.assertEqual(dead_ends(page, page.read_text()), [])

    def test_wrong_blocks_are_noticed(self):
        for text in (
            "```sh\nbuckram detect absent.ply absent.ply | cat\ntrue\n```",
            "```c a.c\nnot C\n```\n```sh\ncc a.c\n```",
            "```sh\necho 1\n```\n```text output\n2\n```",
            "```c examples/first.c\nbk_absent();\n```",
        ):
            self.assertIsNotNone(first_failure(text), text)

    def test_wrong_links_are_noticed(self):
        text = "[a](absent.md) [b](#absent) [c](#limits) `host/absent.c` `host/base`"
        self.assertEqual(dead_ends(PAGES[0], text), ["absent.md#", "#absent", "host/absent.c"])


if __name__ == "__main__":
    unittest.main()
