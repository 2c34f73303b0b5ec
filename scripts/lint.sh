#!/usr/bin/env bash
# Runs every linter, and fails at the end if any did. clang-tidy needs the `test` preset built.
# Usage: scripts/lint.sh [--format]    (--format rewrites the files instead of checking them)
set -euo pipefail
cd "$(dirname "$0")/.."

# The project's files that match a `find` expression, each ended by a NUL.
sources() {
    find . \( -path './.*' -o -path ./build -o -path './build-*' -o -path ./carry \) -prune \
        -o -type f \( "$@" \) -print0 | sort -z
}

# The judges stay as they were adopted.
cpp=(-name '*.cpp' ! -path './bench/judges/*')
mapfile -d '' formatted < <(sources -name '*.[ch]' -o -name '*.cl' -o "${cpp[@]}")
# What only Windows compiles is not in the build that clang-tidy reads.
mapfile -d '' compiled < <(sources -name '*.c' ! -path '*/windows/*' -o "${cpp[@]}" ! -name 'fcl_*')
mapfile -d '' python < <(sources -name '*.py')
mapfile -d '' typed < <(sources -name '*.py' ! -name 'test_*' ! -path './tests/*')
mapfile -d '' shell < <(sources -name '*.sh')
tools=(build-venv/bin/python -m)

if [[ ${1-} == --format ]]; then
    clang-format -i "${formatted[@]}"
    "${tools[@]}" ruff check --quiet --select I --fix "${python[@]}"
    "${tools[@]}" ruff format --quiet "${python[@]}"
    exit
fi

# Headers, the kernels' bodies among them, are checked where they are included.
# The analyser's default of 225,000 states a function would take CI past its time limit.
tidy() {
    local states=(-Xclang -analyzer-config -Xclang "max-nodes=${ANALYSER_STATES:-30000}")
    # Clang refuses these options of GCC's.
    mkdir -p build/tidy
    sed 's/ -fno-tree-loop-distribution//; s/ -fstack-reuse=none//' \
        build/compile_commands.json >build/tidy/compile_commands.json
    # A line for each run. FCL's peer is not in that build, and needs flags of its own.
    printf '%s\n' "bench/fcl_peer.cpp -- -std=c++17 -DNDEBUG -isystem /usr/include/eigen3" \
        "${compiled[@]}" |
        xargs -L 1 -P "$(nproc)" clang-tidy --quiet -p build/tidy "${states[@]/#/--extra-arg=}" \
            --extra-arg=-Wno-unknown-warning-option 2>&1 |
        sed -E '/^[0-9]+ warnings? generated\.$/d'
}

failed=()
check() {
    echo "-- $1"
    "${@:2}" || failed+=("$1")
}

check clang-format clang-format --dry-run --Werror "${formatted[@]}"
check structure build-venv/bin/python scripts/check_structure.py "${formatted[@]}"
check "ruff format" "${tools[@]}" ruff format --quiet --diff "${python[@]}"
check "ruff check" "${tools[@]}" ruff check --quiet "${python[@]}"
check mypy "${tools[@]}" mypy --no-error-summary "${typed[@]}"
check shellcheck shellcheck dev .ci/run "${shell[@]}"
check clang-tidy tidy

if ((${#failed[@]})); then
    printf 'lint: %s failed\n' "${failed[@]}" >&2
    exit 1
fi
