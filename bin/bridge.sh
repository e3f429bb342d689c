#!/bin/sh
# The habits of hermes-mcp-bridge, for old scripts and tunnel profiles: no arguments means `serve`, and results are JSON.

# PATH may lead into a folder where a job could write, so `readlink` comes from the system's own folders.
real() { command -p readlink "$@"; }

home=${BRIDGE_HOME:-$HOME/.hermes-bridge}
previous=
for word in "$@"; do
  case $word in --) break ;; --home=*) home=${word#--home=} ;; esac
  [ "$previous" != --home ] || home=$word
  previous=$word
done
case $home in '~'/*) home=$HOME/${home#??} ;; esac
record=$home/state/written-folders

# Whether the record's last word on a real path is "written". Without -r, `read` undoes the escapes of \ and ".
was_written() {
  [ -f "$record" ] || return 1
  latest=
  while read verdict folder; do
    folder=${folder#\"}
    case $verdict:$1/ in ?*:"${folder%\"}"/*) latest=$verdict ;; esac
  done <"$record"
  [ "$latest" = written ]
}

# Follows the file's links one by one, since a job could have pointed any of them elsewhere.
is_trusted() {
  file=$1
  while folder_of_file=$(real -f -- "${file%/*}/") && ! was_written "$folder_of_file" && ! was_written "$file"; do
    target=$(real -- "$file") || return 0
    case $target in /*) file=$target ;; *) file=$folder_of_file/$target ;; esac
  done
  return 1
}

node=
rest=$PATH:
while [ -z "$node" ] && [ -n "$rest" ]; do
  candidate=${rest%%:*}/node
  case $rest in /*) [ -f "$candidate" ] && [ -x "$candidate" ] && is_trusted "$candidate" && node=$candidate ;; esac
  rest=${rest#*:}
done
if [ -z "$node" ]; then
  echo 'Bridge error: PATH has no node outside the folders where jobs could write. Add the folder of one.' >&2
  exit 127
fi

self=$(real -f -- "$0")
launcher=${self%/*}/run.js
case "${1-serve}" in
  serve) [ $# -eq 0 ] || shift; exec "$node" "$launcher" serve "$@" ;;
  -h | --help) exec "$node" "$launcher" --help ;;
  *) exec "$node" "$launcher" "$@" --json ;;
esac
