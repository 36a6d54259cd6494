# shellcheck shell=bash
# Installing what is missing and building, for the other scripts to source.
# Nothing here reads standard input, writes to standard output or changes the working folder.

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
build=$(realpath -m "${GRANTFENCE_BUILD:-$root/build}")
python=/usr/bin/python3

say() {
    printf 'grantfence: %s\n' "$*" >&2
}

# Status 1 would mean findings.
fail() {
    say "$@"
    exit 2
}

is_present() {
    local name=${1#*:}
    case $1 in
    command:*) command -v "$name" ;;
    library:*) pkg-config --exists "$name" ;;
    module:*) "$python" -c "import importlib.util as u; assert u.find_spec('$name')" ;;
    runtime:*) compgen -G "$("${CC:-clang}" -print-resource-dir)/lib/*/libclang_rt.$name*" ;;
    package:*) dpkg-query -W -f '${Status}' "$name" | grep -q 'ok installed' ;;
    *) return 1 ;;
    esac
} >/dev/null 2>&1

missing_packages() {
    local group package sign
    while read -r group package sign; do
        if [[ " $* " == *" $group "* ]] && ! is_present "$sign"; then
            printf '%s ' "$package"
        fi
    done <"$root/scripts/packages"
}

install_packages() {
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
    command -v apt-get >/dev/null ||
        fail "install these, which are named as in Debian, and try again: $*"
    if ((EUID != 0)); then
        command -v sudo >/dev/null || fail "as root, run: apt-get install $*"
        apt=(sudo "${apt[@]}")
    fi
    say "installing $*"
    "${apt[@]}" update || say "could not update the lists of packages; trying the old ones"
    "${apt[@]}" install -y --no-install-recommends "$@" >/dev/null ||
        fail "could not install them; as root, run: apt-get install $*"
}

# need GROUP...: looks only when the list has changed, or a build has failed, since the last time.
need() {
    local stamp="$build/.packages-${*: -1}" missing
    [[ $stamp -nt $root/scripts/packages ]] && return
    mkdir -p "$build" || fail "cannot make $build; GRANTFENCE_BUILD names another folder"
    read -ra missing <<<"$(missing_packages "$@")"
    if ((${#missing[@]} > 0)); then
        install_packages "${missing[@]}"
        rm -f "$build/.configured" # CMake leaves out the parts whose packages it lacked
    fi
    touch "$stamp"
} </dev/null >&2

# need_conda FOLDER PACKAGE...: an environment from conda-forge, for what Debian lacks.
need_conda() {
    local folder=$1
    shift
    [[ -f $folder/.complete ]] && return
    command -v micromamba >/dev/null || fail "install micromamba, which is to fetch $*"
    say "installing $*"
    micromamba create -q -y -p "$folder" -c conda-forge "$@" || fail "could not install $*"
    touch "$folder/.complete"
} </dev/null >&2

# Whether the cache holds each -DNAME=VALUE.
is_cached() {
    local setting
    for setting; do
        setting=${setting#-D}
        grep -qs "^${setting%%=*}:[A-Z]*=${setting#*=}\$" "$build/CMakeCache.txt" || return 1
    done
}

configure() {
    local cache=$build/CMakeCache.txt first=()
    # A cache that was moved or copied would go on building the old checkout.
    if [[ -f $cache ]] && ! grep -qxF "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$cache"; then
        rm -rf "$cache" "$build/CMakeFiles"
    fi
    if [[ ! -f $cache ]]; then
        first=(-G Ninja -DGF_TESTS=OFF)
    elif [[ -f $build/.configured && ! -f $build/.incomplete ]] && is_cached "$@"; then
        return 0
    fi
    cmake -S "$root" -B "$build" "${first[@]}" "$@" && touch "$build/.configured"
}

# Keeps the build's output in a file, and says only that there is work, and how far it has got.
log_quietly() {
    local line busy=
    while IFS= read -r line; do
        printf '%s\n' "$line"
        [[ $line =~ ^(\[[0-9/\ %]+\])\ (Building|Compiling|Linking) ]] || continue
        [[ $busy ]] || say "building in $build"
        busy=yes
        [[ ! -t 2 ]] || printf '%s\r' "${BASH_REMATCH[1]}" >&2
    done >"$build/build.log"
    [[ ! $busy || ! -t 2 ]] || printf '\033[K' >&2
}

# build_all [-DNAME=VALUE...] builds GF_TARGETS, or all. The lock lets several runs start at once.
build_all() {
    {
        flock 9
        { configure "$@" && cmake --build "$build" --parallel "$(nproc)" -t "${GF_TARGETS:-all}"; } 2>&1 | log_quietly
        ((PIPESTATUS[0] == 0)) && return
        rm -f "$build"/.packages-*
        tail -n 60 "$build/build.log"
    } 9>"$build/.lock"
    fail "the build failed; all of its output is in $build/build.log"
} </dev/null >&2
