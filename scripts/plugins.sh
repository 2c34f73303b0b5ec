#!/usr/bin/env bash
# Runs the ParaView filter in its host, on the package that a build staged.
# Usage: scripts/plugins.sh BUILD    (leaves its files in BUILD/plugins)
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=$(cd "${1:?usage: scripts/plugins.sh BUILD}" && pwd)
folder=$build/plugins
mkdir -p "$folder"

# ParaView takes its standard library from the first python3 on the path, which must be Debian's.
PATH=/usr/bin:$PATH PYTHONPATH=$build/python:$root/plugins/paraview/debian12 \
    xvfb-run --auto-servernum pvpython --dr "$root/tests/plugins/in_paraview.py" "$folder"
echo "wrote $folder/paraview.png"
