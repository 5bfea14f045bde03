#!/usr/bin/env bash
# A MariaDB server of the tests' own, on a loopback port, with all that it keeps in DIR.
set -euo pipefail
PATH=$PATH:/usr/sbin

if (($# != 2)) || [[ ! $1 =~ ^(start|stop|crash|restart)$ ]]; then
  cat >&2 <<'TEXT'
usage: mariadb.sh COMMAND DIR
  start    make a server in DIR unless it has one, start it, and print NAME=VALUE lines
  stop     shut it down
  crash    kill it, as a fault would
  restart  start it again on the same port, after a stop if it is running
TEXT
  exit 2
fi
mkdir -p "$2"
folder=$(readlink -f "$2")
options=(--no-defaults --datadir="$folder/data" --tmpdir="$folder" --innodb-log-file-size=96M)
((EUID != 0)) || options+=(--user=root)

# The id may have passed to another process since the file was written.
is_running() {
  [[ -f $folder/pid ]] && grep -qszxF -e "--datadir=$folder/data" "/proc/$(<"$folder/pid")/cmdline"
}

end_with() {
  is_running || return 0
  local process
  process=$(<"$folder/pid")
  kill "-$1" "$process"
  # Its other threads hold the port and the files for a moment after the first has gone.
  while [[ $(find "/proc/$process/task" -mindepth 1 -maxdepth 1 2>/dev/null | wc -l) -gt 1 ]]; do sleep 0.02; done
}

make_server() {
  local password
  password=$(od -An -N12 -tx1 /dev/urandom | tr -d ' \n')
  mariadb-install-db "${options[@]}" --skip-test-db --skip-name-resolve >"$folder/log" 2>&1 || fail
  (umask 077 && echo "$password" >"$folder/password")
  mariadbd "${options[@]}" --bootstrap >>"$folder/log" 2>&1 <<SQL || fail
flush privileges;
create database weir character set utf8mb4 collate utf8mb4_general_ci;
create user weir@'127.0.0.1' identified by '$password';
grant all on \`weir%\`.* to weir@'127.0.0.1';
create user admin@'127.0.0.1' identified by '$password';
grant all on *.* to admin@'127.0.0.1' with grant option;
SQL
}

fail() {
  cat "$folder/log" >&2
  exit 1
}

# Fails if the server ends instead, as it does when the port is taken.
listen_on() {
  mkdir -p "$folder/tmp"
  setsid mariadbd "${options[@]}" --bind-address=127.0.0.1 --port="$1" --socket=socket --tmpdir="$folder/tmp" \
    --pid-file="$folder/pid" --skip-name-resolve --innodb-buffer-pool-size=512M </dev/null >"$folder/log" 2>&1 &
  local process=$!
  until grep -qs 'ready for connections' "$folder/log"; do
    kill -0 "$process" 2>/dev/null || return 1
    sleep 0.02
  done
}

start() {
  is_running && return
  [[ -f $folder/password ]] || make_server
  : >"$folder/log"
  if [[ -f $folder/port ]]; then
    listen_on "$(<"$folder/port")" || fail
    return
  fi
  local port
  # Below the ports that the system gives to clients, so that none takes it during a restart.
  for port in $(shuf -i 20000-32000 -n 10); do
    listen_on "$port" && echo "$port" >"$folder/port" && return
  done
  fail
}

case $1 in
  start)
    start
    rest="$(<"$folder/password")@127.0.0.1:$(<"$folder/port")/weir"
    echo "WEIR_TEST_MARIADB=mysql://weir:$rest"
    echo "WEIR_TEST_MARIADB_ADMIN=mysql://admin:$rest"
    echo "WEIR_TEST_ODBC_MARIADB=Driver={MariaDB Unicode};Server=127.0.0.1;Port=$(<"$folder/port");Database=weir;UID=weir;PWD=$(<"$folder/password")"
    ;;
  stop) end_with TERM ;;
  crash) end_with KILL ;;
  restart) end_with TERM && start ;;
esac
