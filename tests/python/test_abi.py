"""The compiler and the headers judge what the package says of the C API."""

import ctypes
import os
import re
import subprocess

import pytest

from buckram import _abi, _library
from samples import ROOT

HEADERS = [path for path in (ROOT / "host/include/buckram").glob("*.h") if path.stem != "opencl"]
HEADERS += [ROOT / "python/hooks.h"]
STRUCTS = {name: value for name, value in vars(_abi).items() if name.startswith("bk_")}
NUMBERS = {"double": ctypes.c_double, "size_t": ctypes.c_size_t}
NUMBERS |= {"uint32_t": ctypes.c_uint32, "uint64_t": ctypes.c_uint64}


def claims():
    for name, value in vars(_abi).items():
        if name.startswith("BK_"):
            yield f"{name} == {value}"
    for name, struct in STRUCTS.items():
        may_grow = issubclass(struct, _abi.Options) or name.endswith("_info")
        yield f"sizeof({name}) {'>=' if may_grow else '=='} {ctypes.sizeof(struct)}"
        for field, kind in struct._fields_:
            member = f"(({name} *)0)->{field}"
            yield f"offsetof({name}, {field}) == {getattr(struct, field).offset}"
            yield f"sizeof {member} == {ctypes.sizeof(kind)}"
            yield f"_Generic({member}, double: 1, default: 0) == {int(kind is ctypes.c_double)}"


def test_enums_and_structs_match_the_headers():
    lines = [f'#include "{header}"' for header in HEADERS]
    lines += [f'_Static_assert({claim}, "{claim}");' for claim in claims()]
    command = [os.environ.get("CC", "cc"), "-fsyntax-only", "-xc", f"-I{ROOT}/host/include", "-"]
    compiled = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True)
    assert compiled.returncode == 0, compiled.stderr


def declared_type(declaration, source):
    if "*" in declaration or "[" in declaration:
        return "pointer"
    name = declaration.removeprefix("const ").split()[0]
    if f"typedef enum {name} " in source:
        return ctypes.c_int
    return {"void": None, **NUMBERS, **STRUCTS}[name]


def bound_type(kind):
    is_pointer = kind in (ctypes.c_void_p, ctypes.c_char_p) or hasattr(kind, "contents")
    return "pointer" if is_pointer else kind


@pytest.mark.parametrize("name", _library.PROTOTYPES)
def test_prototypes_match_the_headers(name):
    source = "".join(header.read_text() for header in HEADERS)
    result, parameters = re.search(rf"BK_API ([\w *]+)\b{name}\(([^)]*)\);", source).groups()
    parts = [result, *(part.strip() for part in parameters.split(",") if part != "void")]
    declared = [declared_type(part, source) for part in parts]
    assert [bound_type(kind) for kind in _library.PROTOTYPES[name]] == declared


def test_every_call_is_declared():
    source = "".join(path.read_text() for path in (ROOT / "python/buckram").glob("*.py"))
    used = set(re.findall(r"lib\.(bk_\w+)", source)) - {"bk_python_log", "bk_python_progress"}
    assert used == set(_library.PROTOTYPES)
