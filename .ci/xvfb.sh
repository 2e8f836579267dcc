# shellcheck shell=bash
# What the checks that open a window share. Sourcing it takes the game's binary or builds the runner, and moves into a
# temporary folder. A check puts the game's process in $game, and its output in the files `trace` and `errors`.

check=$(basename "$0")
binary=${1:+$(realpath "$1")}
cd "$(dirname "${BASH_SOURCE[0]}")/.."
root=$PWD
if [[ -z $binary ]]; then
    cargo build --locked -p runner
    binary=$(realpath "${CARGO_TARGET_DIR:-target}/debug/runner")
fi

work=$(mktemp -d)
game='' server=''
trap 'kill -KILL $game 2>/dev/null || true; kill $server 2>/dev/null || true; wait; rm -rf "$work"' EXIT
cd "$work"
touch trace errors

fail() {
    echo "$check: $1" >&2
    grep -F ' -> ' trace | tail -n 20 >&2 || true
    cat errors server.log >&2
    exit 1
}

# await WHAT COMMAND...: runs the command until it succeeds.
await() {
    local what=$1 deadline=$((SECONDS + ${PATIENCE:-120}))
    shift
    until "$@"; do
        ((SECONDS < deadline)) || fail "gave up waiting until $what"
        [[ -z $game ]] || kill -0 "$game" 2>/dev/null || "$@" || fail "the game ended before $what"
        sleep 0.1
    done
    echo "ok: $what"
}

has_ended() { ! kill -0 "$game" 2>/dev/null; }

close() {
    kill -TERM "$game"
    await "the game ends when asked to" has_ended
    wait "$game" || fail "the game exited with $?"
    game=''
    [[ ! -s errors ]] || fail "the game complained"
}

# traced COUNT TEXT: whether that many lines of the trace have the text.
traced() { (($(grep -cF -- "$2" trace) >= $1)); }

# shows X Y RRGGBB: whether the screen has that colour there.
shows() { [[ $(import -window root -crop "1x1+$1+$2" -depth 8 txt:-) == *"#$3"* ]]; }
hides() { ! shows "$@"; }

# The server picks a free display, and writes its number once it takes connections.
start_server() {
    Xvfb -displayfd 3 -screen 0 "${1}x24" -nolisten tcp -noreset 3>display 2>server.log &
    server=$!
    await "the X server is up" test -s display
    DISPLAY=:$(<display)
    export DISPLAY LIBGL_ALWAYS_SOFTWARE=1
    unset WAYLAND_DISPLAY WAYLAND_SOCKET
}
