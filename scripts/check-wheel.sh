#!/usr/bin/env bash
# Makes a Debian root that has only Python, and installs the wheel there. Then it adds git and a
# compiler, and installs HEAD from a git URL. Each must run the manual's examples, and give the
# bytes of PROGRAM. It needs root, for debootstrap and chroot.
# Usage: scripts/check-wheel.sh PROGRAM WHEEL
set -euo pipefail
usage="usage: scripts/check-wheel.sh PROGRAM WHEEL"
root=$(cd "$(dirname "$0")/.." && pwd)
program=$(realpath "${1:?$usage}")
wheel=$(realpath "${2:?$usage}")
debian=$(mktemp -d "${TMPDIR:-/var/tmp}/buckram-root.XXXXXX")
trap 'rm -rf --one-file-system "$debian"' EXIT
chmod 755 "$debian"

# USER COMMAND... It gets nothing of this system but the way to the package index.
inside() {
    env -i HOME=/home/user PATH=/usr/sbin:/usr/bin PIP_CERT=/etc/host-certificates.crt \
        PIP_DISABLE_PIP_VERSION_CHECK=1 DEBIAN_FRONTEND=noninteractive \
        ${PIP_INDEX_URL:+"PIP_INDEX_URL=$PIP_INDEX_URL"} chroot --userspec "$1" "$debian" "${@:2}"
}

# WHAT-TO-INSTALL
check_install() {
    inside nobody python3 -m venv --clear /home/user/venv
    inside nobody /home/user/venv/bin/pip install --quiet --no-compile --no-cache-dir "$1"
    inside nobody /home/user/venv/bin/python /home/user/source/tests/install/in_wheel.py /home/user/step
}

echo "== Making a Debian root that has only Python"
debootstrap --variant=minbase --include=python3,python3-venv bookworm "$debian" >/dev/null
cp /etc/ssl/certs/ca-certificates.crt "$debian/etc/host-certificates.crt"
home=$debian/home/user
# Not a shallow one: from that, pip's partial clone starts processes without end in git 2.39.
git clone --quiet --no-local "$root" "$home/source"
cp "$wheel" "$home"
"$program" generate twist --triangles 2000 -o "$home/step" >/dev/null
"$program" resolve "$home"/step/t[01].ply --thickness 1e-3 --friction 0.3 \
    -o "$home/step/resolved.ply" >/dev/null
chown -R nobody "$home"

echo "== Installing the wheel"
check_install "/home/user/${wheel##*/}"

echo "== Installing from a git URL"
inside root apt-get -qq update
inside root apt-get -qq install -y --no-install-recommends git gcc libc6-dev >/dev/null 2>&1
check_install git+file:///home/user/source
