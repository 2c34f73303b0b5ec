"""Checks that includes point one way, that no type name has two meanings, and that only
host/system asks which system this is.

Usage: python3 scripts/check_structure.py FILE...    (C and C++ files, from the project's root)
"""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, pairwise
from pathlib import Path, PurePath
from typing import NamedTuple

# A folder includes only what stands before it. A subfolder that is not listed has its parent's
# place. Tests, examples and benchmarks stand outside, and may include anything.
LAYERS = (
    "kernels/base",
    "kernels/math",
    "kernels/scene",
    "kernels/detect",
    "kernels/respond",
    "kernels/truncate",
    "kernels/query",
    "kernels/programs",
    "host/include",
    "host/system",
    "host/base",
    "host/backend",
    "fallback_cpu",
    "host/backend/opencl",
    "host/context",
    "host/scene",
    "host/detect",
    "host/respond",
    "host/truncate",
    "host/query",
    "host/repair",
    "host/api",
    "host/io",
    "host/sim",
    "host/tools",
)
LAYERED_ROOTS = {PurePath(layer).parts[0] for layer in LAYERS}

# The two branches of `#if BK_LANES == 1`. The second has a file of its own, which no device sees.
LANES = {PurePath("kernels/base/lanes.h"), PurePath("fallback_cpu/vector_lanes.h")}

COMMENT_OR_LITERAL = re.compile(r"""//.*|/\*[\s\S]*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""")
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*(["<])(.+?)[">]', re.MULTILINE)
TOKEN = re.compile(r"^[ \t]*#(?:.*\\\n)*.*|\w+|\S", re.MULTILINE)
TAG_KEYWORDS = ("struct", "union", "enum", "class")

# What Windows lacks, or has with another meaning: its `fopen` takes no UTF-8, for one.
SYSTEM_ONLY = re.compile(
    r"<(?:sys/\w+|dirent|dlfcn|fcntl|fenv|iconv|pthread|signal|unistd|windows)\.h>"
    r"|\b(?:_WIN32|__MINGW32__|__APPLE__|__linux__)\b"
    r"|(?<![\w.>])(?:access|fesetenv|fopen|getenv|mkdir|open|remove|rename|rmdir|stat|unlink)\("
)
# The public headers cannot include host/system, and the viewer is built only for Linux.
MAY_ASK_THE_SYSTEM = ("host/system", "host/include", "host/tools/viewer")

Sources = dict[PurePath, str]


def layer_of(path: PurePath) -> int | None:
    return next((LAYERS.index(str(up)) for up in path.parents if str(up) in LAYERS), None)


def includes_of(path: PurePath, sources: Sources) -> Iterator[PurePath]:
    """The project's own files among those that `path` includes."""
    for quote, name in INCLUDE.findall(sources[path]):
        folders = [path.parent] * (quote == '"') + [PurePath(), PurePath("host/include")]
        candidates = (PurePath(os.path.normpath(folder / name)) for folder in folders)
        if included := next((file for file in candidates if file in sources), None):
            yield included


def include_faults(sources: Sources) -> Iterator[str]:
    # For each folder, the folders that it includes, with one include to show for each.
    examples: dict[PurePath, dict[PurePath, str]] = defaultdict(dict)
    for path in sources:
        if path.parts[0] not in LAYERED_ROOTS:
            continue
        if (layer := layer_of(path)) is None:
            yield f"{path}: its folder is not among the LAYERS of scripts/check_structure.py"
            continue
        for included in includes_of(path, sources):
            other = layer_of(included)
            if other is None or other > layer:
                yield f"{path}: includes {included}, which stands above {LAYERS[layer]}"
            elif included.parent != path.parent:
                examples[path.parent][included.parent] = f"{path} includes {included}"
    while True:
        try:
            TopologicalSorter(examples).prepare()
            return
        except CycleError as error:
            steps = pairwise(reversed(error.args[1]))
            yield "a circle of folders: " + "; ".join(examples[a].pop(b) for a, b in steps)


def system_faults(sources: Sources) -> Iterator[str]:
    for path, text in sources.items():
        if path.parts[0] in LAYERED_ROOTS and not any(map(path.is_relative_to, MAY_ASK_THE_SYSTEM)):
            for word in SYSTEM_ONLY.findall(COMMENT_OR_LITERAL.sub(" ", text)):
                yield f"{path}: {word.rstrip('(')} differs between systems; use host/system"


class Token(NamedTuple):
    text: str
    path: PurePath
    line: int
    branches: dict[int, int]  # For each #if around it, the lines of the #if and of the branch.

    def excludes(self, other: "Token") -> bool:
        """Whether the two stand in different branches of one #if."""
        if self.path != other.path:
            return {self.path, other.path} == LANES
        return any(
            other.branches.get(start, branch) != branch for start, branch in self.branches.items()
        )


def tokens_of(path: PurePath, text: str) -> Iterator[Token]:
    """The code of every branch, without comments, literals and the preprocessor's lines."""
    code = COMMENT_OR_LITERAL.sub(lambda match: " " + "\n" * match[0].count("\n"), text)
    branches: dict[int, int] = {}
    line, counted = 1, 0
    for match in TOKEN.finditer(code):
        line, counted = line + code.count("\n", counted, match.start()), match.start()
        if not (directive := re.match(r"\s*#\s*(if|el|endif|)", match[0])):
            yield Token(match[0], path, line, branches)
        elif directive[1] == "if":
            branches = {**branches, line: line}
        elif directive[1] == "el":
            branches = {**branches, max(branches): line}
        elif directive[1] == "endif":
            branches = dict(list(branches.items())[:-1])


def typedef_names(tokens: list[Token], start: int) -> Iterator[Token]:
    """The names that the typedef at `start` declares."""
    depth, name = 0, tokens[start]
    for at in range(start + 1, len(tokens)):
        token = tokens[at]
        if depth == 0 and token.text in ",;":
            yield name
            if token.text == ";":
                return
        elif token.text in "([{":
            if depth == 0 and tokens[at + 1].text == "*":  # A pointer to a function or an array.
                name = tokens[at + 2]
            depth += 1
        elif token.text in ")]}":
            depth -= 1
        elif depth == 0 and token.text.isidentifier() and token.text != "__attribute__":
            name = token


def definitions(tokens: list[Token]) -> Iterator[Token]:
    for at, token in enumerate(tokens[:-2]):
        if token.text in TAG_KEYWORDS and tokens[at + 2].text == "{":
            yield tokens[at + 1]
        elif token.text == "typedef":
            # `typedef struct a a` adds no meaning to the tag's.
            tag = tokens[at + 2].text if tokens[at + 1].text in TAG_KEYWORDS else None
            yield from (name for name in typedef_names(tokens, at) if name.text != tag)


def type_faults(sources: Sources) -> Iterator[str]:
    by_name = defaultdict(list)
    for path, text in sources.items():
        for name in definitions(list(tokens_of(path, text))):
            by_name[name.text].append(name)
    for text, names in sorted(by_name.items()):
        if not all(a.excludes(b) for a, b in combinations(names, 2)):
            places = ", ".join(f"{name.path}:{name.line}" for name in names)
            yield f"the type {text} is defined more than once: {places}"


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    sources = {PurePath(name): Path(name).read_text(encoding="utf-8") for name in sys.argv[1:]}
    faults = [*include_faults(sources), *system_faults(sources), *type_faults(sources)]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
