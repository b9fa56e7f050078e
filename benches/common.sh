# shellcheck shell=bash
# What the scripts beside this share. Each runs $NOISEKILN, or else a fresh release build, in a scratch folder.
set -euo pipefail
export LC_ALL=C
repository=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
[[ ${NOISEKILN:-} ]] || cargo build --release --locked --quiet --manifest-path "$repository/Cargo.toml"
NOISEKILN=$(realpath "${NOISEKILN:-$repository/target/release/noisekiln}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit

# Starts a Markdown table with these headings.
table() {
    printf '\n|'
    printf ' %s |' "$@"
    printf '\n|'
    printf -- '---|%.0s' "$@"
    printf '\n'
}

row() {
    printf '|'
    printf ' %s |' "$@"
    printf '\n'
}

# Prints, in a format, the median of an awk expression over the lines that it reads.
median() {
    awk "{ print $2 }" | sort -g | awk -v format="$1" '{ n[NR] = $1 } END { printf format, n[int((NR + 1) / 2)] }'
}

# Runs `noisekiln bench` three times. Each prints a line: its speed, then the floor's and the baseline's.
speeds() {
    for _ in 1 2 3; do
        "$NOISEKILN" bench "$@" 2>notes | awk '{ v[$1] = $2 } END {
            print v["mpx_per_s"], v["floor_mpx_per_s"], v["baseline_mpx_per_s"] + 0 }' ||
            { cat notes >&2 && exit 1; }
    done
}

# Prints the median of five runs' milliseconds, from launch to exit.
milliseconds() {
    local start
    for _ in 1 2 3 4 5; do
        start=$EPOCHREALTIME
        "$NOISEKILN" "$@" 2>notes || { cat notes >&2 && exit 1; }
        echo "$start $EPOCHREALTIME"
    done | median %.0f "1000 * (\$2 - \$1)"
}
