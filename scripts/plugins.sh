#!/usr/bin/env bash
# Runs the ParaView filter and the Blender add-on in their hosts, on the package that a build staged.
# Usage: scripts/plugins.sh BUILD [paraview] [blender]    (leaves its files in BUILD/plugins)
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=$(cd "${1:?usage: scripts/plugins.sh BUILD [paraview] [blender]}" && pwd)
folder=$build/plugins
hosts=("${@:2}")
((${#hosts[@]})) || hosts=(paraview blender)
mkdir -p "$folder"

# Both hosts take their standard library from the first python3 on the path, which must be Debian's.
export PATH=/usr/bin:$PATH

run_paraview() {
    PYTHONPATH=$build/python:$root/plugins/paraview/debian12 xvfb-run --auto-servernum \
        pvpython --dr "$root/tests/plugins/in_paraview.py" "$folder"
    echo "wrote $folder/paraview.png"
}

# The user's own add-ons and settings stay out of it.
run_blender() {
    local archive=$folder/buckram_blender.zip settings=$folder/blender
    rm -rf "$settings" "$archive"
    mkdir -p "$settings/addons/modules"
    cp -rL "$build/python/buckram" "$settings/addons/modules"
    (cd "$root/plugins/blender" && cmake -E tar cf "$archive" --format=zip buckram_blender/*.py)
    BLENDER_USER_SCRIPTS=$settings BLENDER_USER_CONFIG=$settings \
        blender --background --factory-startup -noaudio --python-exit-code 1 \
        --python "$root/tests/plugins/in_blender.py" -- "$archive"
    echo "wrote $archive"
}

for host in "${hosts[@]}"; do
    echo "== In $host"
    case $host in
    paraview) run_paraview ;;
    blender) run_blender ;;
    *) echo "plugins.sh: no host is named '$host'" >&2 && exit 2 ;;
    esac
done
