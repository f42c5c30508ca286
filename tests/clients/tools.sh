# Installs third-party programs under `target/tools` and puts them on `PATH`. Source it from the root.
tools="$PWD/target/tools"

# install_once NAME PINS COMMAND…: fills `$tools/NAME` by COMMAND, unless it already holds those pins.
install_once() {
    local folder="$tools/$1" pins="$2"
    shift 2
    [ "$(cat "$folder/.pins" 2>/dev/null)" != "$pins" ] || return 0
    rm -rf "$folder"
    "$@" >&2
    echo "$pins" >"$folder/.pins"
}

# use_conda NAME VERSION
use_conda() {
    install_once "$1" "$2" \
        micromamba create --quiet --yes --prefix "$tools/$1" --override-channels --channel conda-forge "$1=$2"
    export PATH="$tools/$1/bin:$PATH"
}

# use_node: Node 22.18 or later, which runs TypeScript. The conformance suite crashes on Node 20.
use_node() {
    node --eval 'process.exit(process.features.typescript ? 0 : 1)' 2>/dev/null || use_conda nodejs 24.16.0
}

# use_typescript: the locked tools of `sdk/typescript`.
use_typescript() {
    use_node
    npm ci --prefix sdk/typescript --loglevel error --ignore-scripts --prefer-offline >&2
}

# use_npm FOLDER PACKAGE@VERSION…
use_npm() {
    local name="$1"
    shift
    use_node
    install_once "$name" "$*" \
        npm install --prefix "$tools/$name" --loglevel error --ignore-scripts --no-audit --no-fund \
        --no-update-notifier --save-exact "$@"
    export PATH="$tools/$name/node_modules/.bin:$PATH"
}

# use_skillrack debug|release CARGO_ARGUMENT…: builds the binary, unless `$SKILLRACK` names one.
use_skillrack() {
    [ -z "${SKILLRACK:-}" ] || return 0
    cargo build --locked --profile "${1/debug/dev}" "${@:2}"
    SKILLRACK="$(realpath "${CARGO_TARGET_DIR:-target}/$1/skillrack")"
    export SKILLRACK
}

# install_wheel debug|release VENV: installs the Python package from a new wheel, or from `$SKILLRACK_WHEEL`.
install_wheel() {
    local wheel="${SKILLRACK_WHEEL:-}" folder="$tools/wheels/$1"
    if [ -z "$wheel" ]; then
        rm -rf "$folder"
        (cd sdk/python && "$tools/venv/bin/maturin" build --profile "${1/debug/dev}" --strip --out "$folder")
        wheel="$(echo "$folder"/*.whl)"
    fi
    "$2/bin/pip" install --quiet --disable-pip-version-check --no-index --force-reinstall "$wheel"
}
