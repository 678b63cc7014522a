#!/usr/bin/env bash
# Runs a command with a throwaway Redis and Postgres on loopback, and stops them afterwards.
#
#   scripts/with-databases.sh npm test
#
# The command gets CHAINCAPS_TEST_REDIS_URL and CHAINCAPS_TEST_POSTGRES_URL, and
# CHAINCAPS_TEST_REQUIRE_SERVICES=1, which makes a test fail where it would be skipped.
set -euo pipefail

fail() {
  echo "with-databases: $1" >&2
  exit 2
}

[ $# -gt 0 ] || fail "usage: scripts/with-databases.sh COMMAND [ARGUMENT...]"

tools="$(cd "$(dirname "$0")/.." && pwd)/.tools/databases"
export PATH="$PATH:$tools/bin"

find_servers() {
  local initdb
  initdb=$(command -v initdb || printf '%s\n' /usr/lib/postgresql/*/bin/initdb | sort -V | tail -1)
  [ -x "$initdb" ] && command -v redis-server >/dev/null || return 1
  postgres_bin=$(dirname "$initdb")
}

install_with_apt() {
  command -v apt-get >/dev/null && [ "$(id -u)" = 0 ] || return 1
  apt-get update -qq &&
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
      redis-server postgresql
}

install_with_micromamba() {
  command -v micromamba >/dev/null &&
    micromamba create -y -q -p "$tools" --override-channels -c conda-forge redis-server postgresql
}

if ! find_servers; then
  echo "Installing Redis and Postgres ..." >&2
  install_with_apt >&2 || install_with_micromamba >&2 || true
  find_servers || fail "install redis-server and postgresql, or micromamba, and run this again."
fi

# Postgres refuses to run as root.
as_owner() {
  if [ "$(id -u)" = 0 ]; then (cd / && runuser -u nobody -- "$@"); else "$@"; fi
}

free_port() {
  node -e 'const server = require("net").createServer().listen(0, "127.0.0.1", () => {
    process.stdout.write(String(server.address().port));
    server.close();
  })'
}

data=$(mktemp -d)
redis_pid=
command_pid=

stop() {
  set +e
  [ -z "$command_pid" ] || kill "$command_pid" 2>/dev/null
  [ -z "$redis_pid" ] || { kill "$redis_pid" && wait "$redis_pid"; } 2>/dev/null
  as_owner "$postgres_bin/pg_ctl" stop -D "$data/postgres" -m immediate >/dev/null 2>&1
  rm -rf "$data"
}
trap stop EXIT
trap 'exit 130' INT
trap 'exit 143' TERM HUP

[ "$(id -u)" != 0 ] || chown nobody "$data"

redis_port=$(free_port)
redis-server --bind 127.0.0.1 --port "$redis_port" --dir "$data" --save "" --appendonly yes \
  >"$data/redis.log" 2>&1 &
redis_pid=$!
until grep -qs "Ready to accept" "$data/redis.log"; do
  kill -0 "$redis_pid" 2>/dev/null || fail "Redis did not start: $(cat "$data/redis.log")"
  sleep 0.1
done

postgres_port=$(free_port)
{
  as_owner "$postgres_bin/initdb" -D "$data/postgres" -U chaincaps -A trust -E UTF8 \
    --no-locale --no-sync &&
    as_owner "$postgres_bin/pg_ctl" start -w -D "$data/postgres" \
      -o "-p $postgres_port -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
} >"$data/postgres.log" 2>&1 || fail "Postgres did not start: $(cat "$data/postgres.log")"

export CHAINCAPS_TEST_REDIS_URL="redis://127.0.0.1:$redis_port"
export CHAINCAPS_TEST_POSTGRES_URL="postgres://chaincaps@127.0.0.1:$postgres_port/postgres"
export CHAINCAPS_TEST_REQUIRE_SERVICES=1

# In the background, so that a signal is handled at once and not when the command ends.
"$@" <&0 &
command_pid=$!
status=0
wait "$command_pid" || status=$?
command_pid=
exit "$status"
