# Sourced by the run scripts. It installs what is missing, and goes to the project's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

cache="${GRAFT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/graft}"
venv="$cache/venv"
export CCACHE_BASEDIR="$PWD" CCACHE_NOHASHDIR=1 CMAKE_BUILD_PARALLEL_LEVEL="${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}"

# Without apt it does nothing: CMake then fetches the libraries that it cannot find.
need_packages() {
    command -v apt-get > /dev/null || return 0
    local package missing=() as_root=()
    for package in "$@"; do
        dpkg-query -W -f '${Status}' "$package" 2> /dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    [[ $(id -u) == 0 ]] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

need_build_tools() {
    # Debian's packages of Boost exclude each other, so any that is there will do.
    [[ -e /usr/include/boost/hana.hpp ]] || need_packages libboost-dev
    need_packages g++ cmake ninja-build ccache git librange-v3-dev libexpected-dev catch2 libcli11-dev \
        libutf8proc-dev nlohmann-json3-dev libgit2-dev
}

# Installs the packages that the files called packages.txt name, under tests/, examples/ and any folders given.
need_test_packages() {
    # shellcheck disable=SC2046
    need_packages $(find tests examples "$@" -name packages.txt -exec sed 's/#.*//' {} +)
}

need_venv() {
    local lists wanted
    lists=$(find tests examples -name requirements.txt | sort)
    # shellcheck disable=SC2086
    wanted=$(cat $lists)
    if [[ ! -e $venv/installed || $wanted != "$(< "$venv/installed")" ]]; then
        python3 -c 'import ensurepip' 2> /dev/null || need_packages python3-venv python3-dev
        [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
        # shellcheck disable=SC2046,SC2086
        "$venv/bin/pip" install --quiet $(printf -- '-r %s ' $lists) >&2
        echo "$wanted" > "$venv/installed"
    fi
    export PATH="$venv/bin:$PATH"
}

# build PRESET [TARGET...]
build() {
    local preset=$1
    shift
    cmake --preset "$preset" > /dev/null
    cmake --build --preset "$preset" ${1:+--target "$@"} >&2
}
