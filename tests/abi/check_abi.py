#!/usr/bin/env python3
"""Compares a build's shared libraries and the headers with the record in this folder.

New functions, new names and fields at the end of a struct that can grow are allowed.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

HERE = Path(__file__).resolve().parent
HEADERS = HERE.parents[1] / "host/include"
LIBRARIES = ["libbuckram", "libbuckram-io", "libbuckram-sim"]
CAN_GROW = re.compile(r"bk_\w+_(options|info)")
INCLUDES = "".join(f"#include <buckram/{h.name}>\n" for h in sorted(HEADERS.glob("buckram/*.h")))
ABIDW = """abidw --drop-private-types --exported-interfaces-only --no-show-locs --no-corpus-path
    --no-comp-dir-path --no-architecture --no-elf-needed --no-parameter-names
    --short-locs --type-id-style hash"""


def run(*command, text=None):
    return subprocess.run(command, input=text, text=True, stdout=subprocess.PIPE, check=True).stdout


def compile_c(source, *flags):
    options = ["-std=c11", "-DCL_TARGET_OPENCL_VERSION=120", "-I", HEADERS, *flags]
    return run(os.environ.get("CC", "cc"), *options, "-x", "c", "-", text=source)


def list_names(scratch):
    """Macros, inline functions and anonymous enumerators, which abidiff cannot see, are here."""
    constants = sorted(set(re.findall(r"\bBK_\w+", compile_c(INCLUDES, "-E", "-P"))))
    prints = "".join(f'printf("{name} = %d\\n", {name});' for name in constants)
    compile_c(f"{INCLUDES}#include <stdio.h>\nint main(void) {{{prints}}}", "-o", scratch / "names")
    names = set(re.findall(r"\b(?:bk|BK)_\w+", compile_c(INCLUDES, "-E", "-P", "-dD")))
    return run(scratch / "names").splitlines() + sorted(names - set(constants))


def structs_of(tree):
    return {
        struct.get("name"): struct
        for struct in tree.iter("class-decl")
        if struct.get("name").startswith("bk_") and struct.get("size-in-bits")
    }


def field_names(struct):
    return [field.get("name") for field in struct.iter("var-decl")]


def check_no_tail_padding(tree):
    """A later field in such padding would be read from the garbage of an older program."""
    asserts = "".join(
        f"_Static_assert(sizeof({name}) == offsetof({name}, {last}) + sizeof(({name}){{0}}.{last}),"
        f'"{name} ends in padding");'
        for name, struct in structs_of(tree).items()
        if name.endswith("_options")
        for last in field_names(struct)[-1:]
    )
    compile_c(INCLUDES + asserts, "-fsyntax-only")


def remove_growth(tree, recorded):
    """Cuts appended fields off. abidiff's own suppression for them hides other changes too."""
    for struct in list(tree.iter("class-decl")):
        old = recorded.get(struct.get("name"))
        if old is None or not struct.get("size-in-bits"):
            continue
        if CAN_GROW.fullmatch(struct.get("name")):
            for member in struct.findall("data-member")[len(field_names(old)) :]:
                struct.remove(member)
            struct.set("size-in-bits", old.get("size-in-bits"))
        if field_names(struct) != field_names(old):
            yield f"the fields of {struct.get('name')} were {', '.join(field_names(old))}"


def find_breaks(library, build, record, scratch):
    found, trimmed = scratch / f"{library}.abi", scratch / "trimmed.abi"
    run(*ABIDW.split(), "--headers-dir", HEADERS, "--out-file", found, build / f"{library}.so")
    tree = ElementTree.parse(found)
    if tree.find(".//function-decl") is None:
        yield f"{library}.so has no debug information"
    check_no_tail_padding(tree)
    yield from remove_growth(tree, structs_of(ElementTree.parse(record / found.name)))
    tree.write(trimmed)
    command = ["abidiff", "--no-added-syms", record / found.name, trimmed]
    difference = subprocess.run(command, text=True, stdout=subprocess.PIPE, check=False)
    if difference.returncode:
        yield f"abidiff, on {library}.so:\n{difference.stdout}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--against", type=Path, default=HERE / "record", help="another record")
    parser.add_argument("--record", action="store_true", help="check, and take the additions in")
    arguments = parser.parse_args()
    record = arguments.against
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        names = list_names(scratch)
        promised = (record / "names.txt").read_text().splitlines()
        breaks = [f"the headers lack {name}" for name in promised if name not in names]
        for library in LIBRARIES:
            breaks += find_breaks(library, arguments.build, record, scratch)
        if breaks:
            sys.exit("Released programs would break:\n" + "\n".join(breaks))
        if arguments.record:
            (record / "names.txt").write_text("".join(f"{name}\n" for name in names))
            for library in LIBRARIES:
                shutil.copy(scratch / f"{library}.abi", record)


if __name__ == "__main__":
    main()
