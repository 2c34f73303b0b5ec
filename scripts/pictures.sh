#!/usr/bin/env bash
# Simulates the scenes that the README shows, and draws them into docs/images.
# Usage: scripts/pictures.sh [PROGRAM]    (build/buckram; `./dev lint` makes build-venv)
set -euo pipefail
program=$(realpath "${1:-$(dirname "$0")/../build/buckram}")
cd "$(dirname "$0")/.."
frames=$(mktemp -d)
trap 'rm -rf "$frames"' EXIT
mkdir -p docs/images

# picture SCENE FRAME AZIMUTH ELEVATION
picture() {
    "$program" simulate "$1" -o "$frames/$1" --frames "$2"
    build-venv/bin/python bench/render.py "$frames/$1" -o "docs/images/$1.png" \
        --frames "$2" --view "$3" "$4" --size 440 330 --fit moving
}

picture drape 75 30 22
picture twist 112 15 15
picture monster-pile 90 30 25
picture intestine 60 65 40
