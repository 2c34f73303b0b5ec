#!/usr/bin/env bash
# Unpacks packages of this Debian or Ubuntu into a folder. It needs no root, and installs nothing.
# Usage: scripts/apt-fetch.sh FOLDER binary PACKAGE...    (into FOLDER/usr)
#        scripts/apt-fetch.sh FOLDER source PACKAGE...    (each upstream release into FOLDER/PACKAGE)
set -euo pipefail
shopt -s extglob
usage="usage: scripts/apt-fetch.sh FOLDER binary|source PACKAGE..."
folder=$(realpath -m "${1:?$usage}")
kind=${2:?$usage}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$folder" "$scratch"/{lists/partial,sources}
cd "$scratch"

# The system's own lists may be stale, or emptied as in a container, and seldom name sources.
cat >apt.conf <<END
#clear APT::Update;
#clear Acquire::IndexTargets::deb::DEP-11;
Acquire::Languages "none";
APT::Sandbox::User "$(id -un)";
Dir::State::Lists "$scratch/lists";
Dir::Cache "$scratch";
END
if [[ $kind == source ]]; then
    for list in /etc/apt/sources.list /etc/apt/sources.list.d/*.{list,sources}; do
        [[ ! -r $list ]] ||
            sed -E '/^deb-src /d; s/^deb /deb-src /; s/^Types:.*/Types: deb-src/' "$list" >"sources/${list##*/}"
    done
    echo "Dir::Etc::SourceList \"/dev/null\"; Dir::Etc::SourceParts \"$scratch/sources\";" >>apt.conf
fi
apt=(apt-get -qq -c apt.conf)
# One unreachable source need not stop us: the download fails if a package is really absent.
"${apt[@]}" update || echo "apt-get update failed; using the lists that it got"

for package in "${@:3}"; do
    if [[ $kind == source ]]; then
        "${apt[@]}" source --download-only --only-source "$package" >/dev/null
        mkdir -p "$folder/$package"
        tar -xf "$package"_*.orig.tar.@(gz|bz2|xz) -C "$folder/$package" --strip-components 1
    else
        "${apt[@]}" download "$package"
        dpkg-deb --extract "$package"_*.deb "$folder"
    fi
done
