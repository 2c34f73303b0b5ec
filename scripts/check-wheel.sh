#!/usr/bin/env bash
# Installs the package from a wheel and from a git URL, into fresh virtual environments outside the
# checkout, and checks that each resolves a step with the command line's bytes. Both are of HEAD.
# Usage: scripts/check-wheel.sh PROGRAM FOLDER [PYTHON...]
# The wheel is left in FOLDER, and is also tried in each further PYTHON.
set -euo pipefail
usage="usage: scripts/check-wheel.sh PROGRAM FOLDER [PYTHON...]"
root=$(cd "$(dirname "$0")/.." && pwd)
program=$(realpath "${1:?$usage}")
folder=$(realpath -m "${2:?$usage}")
url=git+file://$root@$(git -C "$root" rev-parse HEAD)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONPATH
export PIP_DISABLE_PIP_VERSION_CHECK=1

# Arguments: the interpreter, and what to install.
check_install() {
    echo "== Installing $2 for $("$1" --version)"
    "$1" -m venv --clear user
    user/bin/pip install --quiet --no-cache-dir "$2"
    rm -f python.ply
    user/bin/python - <<'END'
import importlib.resources

import buckram

assert (importlib.resources.files(buckram) / "py.typed").is_file()
x0, x1 = buckram.read_mesh("t0.ply"), buckram.read_mesh("t1.ply")
result = buckram.Scene(x0).resolve(x0, x1, thickness=1e-3, friction=0.3)
assert result.collisions > 0
buckram.write_mesh("python.ply", result.positions, x0.faces)
END
    cmp program.ply python.ply
    echo "the same bytes as the command line's"
}

cp "$root"/data/twist/t[01].ply .
"$program" resolve t0.ply t1.ply --thickness 1e-3 --friction 0.3 -o program.ply >/dev/null
python3 -m venv builder

echo "== Building where pkg-config finds nothing"
if PKG_CONFIG_LIBDIR=$scratch PKG_CONFIG_PATH='' builder/bin/pip wheel --no-deps "$url" &>log; then
    echo "check-wheel.sh: that should have failed" >&2
    exit 1
fi
grep 'apt install .*libhwloc-dev' log || { cat log && exit 1; }

echo "== Building a wheel"
builder/bin/pip wheel --quiet --no-cache-dir --no-deps --wheel-dir wheels "$url"
for python in python3 "${@:3}"; do check_install "$python" wheels/buckram-*.whl; done
check_install python3 "$url"
mkdir -p "$folder"
cp -v wheels/buckram-*.whl "$folder"
