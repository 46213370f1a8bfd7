# What the scripts in this folder share. Source it; it leaves the working directory alone.
# shellcheck shell=bash
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
deps=${KTABLED_DEPS:-$root/.deps}
export KTABLED_DEPS=$deps

say() { printf '==> %s\n' "$*" >&2; }

die() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
    exit 1
}

have() { command -v "$1" >/dev/null; }

# Prints the comment at the top of the running script.
usage() { sed -n '/^# shellcheck/d; 2,/^[^#]/s/^# \?//p' "$0"; }

# Runs a command, and shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        printf '%s\n' "$output" >&2
        return 1
    }
}

# The folder of the librdkafka that ops/setup fetched; empty where the system's is used.
newest_rdkafka() {
    if [[ -e $deps/rdkafka/lib/librdkafka.so ]]; then echo "$deps/rdkafka"; fi
}

# build FOLDER MESON_OPTION...: brings a build folder up to date, afresh if its options changed.
build() {
    local folder=$root/$1 recipe="$root ${CC:-} ${*:2}"
    if [[ $(cat "$folder/recipe" 2>/dev/null) != "$recipe" ]]; then
        say "configuring $1/"
        rm -rf "$folder"
        quietly meson setup "$folder" "$root" "${@:2}"
        echo "$recipe" >"$folder/recipe"
    fi
    quietly ninja -C "$folder"
}

# hand_over PROGRAM COMMAND ARGUMENT...: becomes that command, of this checkout's build or else of
# the installed program.
hand_over() {
    local folder=${KTABLED_BUILD:-build} program
    if [[ ${3:-} == -h || ${3:-} == --help ]]; then
        usage
        exit
    fi
    [[ $folder == /* ]] || folder=$root/$folder
    program=$(PATH=$folder:$PATH command -v "$1") || die "$1 is not built or installed; run ops/setup"
    exec "$program" "${@:2}"
}
