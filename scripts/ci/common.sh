# shellcheck shell=bash
# What the CI scripts share. docs/nightly.md describes the GRANTFENCE_* variables that they read.

program=${GRANTFENCE:-$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")/run}
work=$(realpath -m "${GRANTFENCE_WORK:-grantfence-ci}")
config=(${GRANTFENCE_CONFIG:+--config "$GRANTFENCE_CONFIG"})
passphrase=${GRANTFENCE_PASSPHRASE:-}
unset GRANTFENCE_PASSPHRASE

say() {
    printf 'grantfence: %s\n' "$*" >&2
}

# Status 1 would mean findings.
fail() {
    say "$@"
    exit 2
}

# The scripts move the corpus about, so they must know where it is.
for word; do
    case ${word%%=*} in
    --corpus | --config)
        fail "with $word the reproducers would be lost: name the corpus in the configuration," \
            "and that in GRANTFENCE_CONFIG or the action's \"config\""
        ;;
    esac
done

scratch=$(mktemp -d) || fail "cannot make a scratch folder"
trap 'rm -rf "$scratch"' EXIT

# check OPTION...: a cancelled job ends the run early, and the script goes on to keep what it found.
check() {
    local child status
    "$program" check "${config[@]}" "$@" &
    child=$!
    trap 'kill -TERM "$child" 2>/dev/null' INT TERM
    while
        wait "$child"
        status=$?
        ((status > 128)) && kill -0 "$child" 2>/dev/null
    do :; done
    trap - INT TERM
    return $((status > 2 ? 2 : status))
}

# A nightly finding is a way into released code, and a log may be public.
check_quietly() {
    if [[ ${GRANTFENCE_SHOW_FINDINGS:-} == true ]]; then
        check "$@"
    else
        check --quiet "$@"
    fi
}

corpus() {
    "$program" corpus "$1" "${config[@]}" "${@:2}"
}

crypt() {
    gpg --homedir "$scratch" --batch --quiet --no-autostart --no-symkey-cache \
        --pinentry-mode loopback --passphrase-fd 3 "$@" 3<<<"$passphrase"
}

# pack FOLDER NAME: replaces $work/NAME.tar.gz, or with a passphrase NAME.tar.gz.gpg.
pack() {
    local archive=$work/$2.tar.gz draft=$work/.draft-$$ seal=(cat) stale
    stale=$archive.gpg
    if [[ $passphrase ]]; then
        # gpg would ask its agent, which is not started, how hard to stretch the passphrase.
        seal=(crypt --symmetric --cipher-algo AES256 --s2k-count 65011712)
        stale=$archive archive=$archive.gpg
    fi
    if ! { mkdir -p "${archive%/*}" && tar -czC "$1" . | "${seal[@]}" >"$draft" &&
        mv "$draft" "$archive"; }; then
        rm -f "$draft"
        fail "cannot write $archive"
    fi
    rm -f "$stale"
}

# unpack ARCHIVE FOLDER
unpack() {
    local open=(cat) advice=
    if [[ $1 == *.gpg ]]; then
        open=(crypt --decrypt)
        advice=": it needs the GRANTFENCE_PASSPHRASE that it was written with"
    fi
    mkdir -p "$2" && "${open[@]}" <"$1" | tar -xzC "$2" && return
    say "cannot read $1$advice"
    return 2
}

# Fills FOLDER with the repository's own corpus and the last night's.
restore() {
    local archive earlier=()
    for archive in "$work"/night/night.tar.gz{,.gpg}; do
        [[ -f $archive ]] || continue
        unpack "$archive" "$scratch/earlier" || fail "to start afresh, delete it from the CI cache"
        earlier=("$scratch/earlier/corpus")
    done
    corpus merge --output "$1" "${earlier[@]}" || exit 2
}
