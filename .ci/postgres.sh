#!/usr/bin/env bash
# A throwaway PostgreSQL on loopback, installed from Debian's packages if there is none.
#
#   postgres.sh with COMMAND…   Runs the command with a server's URL in `$SKILLRACK_TEST_POSTGRES`.
#   postgres.sh start FOLDER    Starts the folder's server, made on first use, and prints its URL.
#   postgres.sh stop FOLDER     Stops it, and keeps its data and its port for the next start.
set -euo pipefail

find_programs() {
    # Debian keeps the server's programs off `PATH`.
    PATH="$PATH$(printf ':%s' /usr/lib/postgresql/*/bin)"
    command -v pg_ctl >/dev/null
}

# PostgreSQL refuses to run as root.
unprivileged() {
    if [ "$EUID" = 0 ]; then set -- setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups "$@"; fi
    "$@" >&2
}

create() {
    local port password
    port="$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')"
    password="$(python3 -c 'import secrets; print(secrets.token_hex())')"
    chmod 700 .
    [ "$EUID" != 0 ] || chown nobody .
    echo "$password" >password
    unprivileged initdb --pgdata data --username postgres --pwfile password --auth scram-sha-256 \
        --encoding UTF8 --no-locale --no-sync 2>log || { cat log >&2; exit 1; }
    rm log
    printf '%s\n' "listen_addresses = '127.0.0.1'" "port = $port" "unix_socket_directories = ''" \
        "max_connections = 300" "fsync = off" >>data/postgresql.conf
    echo "postgres://postgres:$password@127.0.0.1:$port/postgres" >url
}

if ! find_programs; then
    source "$(dirname "$0")/apt.sh"
    apt_install postgresql
    find_programs
fi

case "${1:-}" in
with)
    folder="$(mktemp -d)"
    trap '"$0" stop "$folder"; rm -rf "$folder"' EXIT
    url="$("$0" start "$folder")"
    SKILLRACK_TEST_POSTGRES="$url" "${@:2}"
    ;;
start)
    mkdir -p "$2"
    cd "$2"
    [ -f url ] || create
    unprivileged pg_ctl start --pgdata data --log log --silent || { cat log >&2; exit 1; }
    cat url
    ;;
stop)
    cd "$2"
    [ ! -f data/postmaster.pid ] || unprivileged pg_ctl stop --pgdata data --mode fast --silent
    ;;
*)
    echo "Usage: $0 with COMMAND… | start FOLDER | stop FOLDER" >&2
    exit 2
    ;;
esac
