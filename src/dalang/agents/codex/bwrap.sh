#!/bin/sh
# The `bwrap` that Codex finds. A command that it would confine alone goes to the run's sandbox,
# where a dev server outlives its command, and other programs' sockets are out of reach.
# Set above: real, writable, and the functions own and enter.
divert() {
  cwd='' may_write=''
  while [ $# -gt 0 ] && [ "$1" != -- ]; do
    [ "$1:${2:-}" != "--bind:$writable" ] || may_write=yes
    shift
  done
  # It has narrowed its own sandbox since, as for a subagent that only reads.
  [ -z "$writable" ] || [ -n "$may_write" ] || return 0
  [ $# -eq 0 ] || shift
  while [ $# -gt 0 ] && [ "$1" != -- ]; do
    [ "$1" != --command-cwd ] || cwd=$2
    shift
  done
  [ -n "$cwd" ] && [ $# -gt 1 ] && [ "${3:-}" != --codex-run-as-fs-helper ] || return 0
  shift
  enter "$cwd" "$@"
}

divert "$@"
case $* in *--codex-run-as-fs-helper) ;; *) exec "$real" "$@" ;; esac

# Its file tools get the same temporary folders as its commands.
last=''
for word; do
  shift
  given=$word
  case $last in
  --bind | --ro-bind) given=$(own "$word") ;;
  # It covers `.git` and the like in each, which would leave those behind as empty folders.
  --tmpfs | --remount-ro)
    case ${word##*/} in .*) [ "$(own "${word%/*}")" = "${word%/*}" ] || given=/dev/shm ;; esac
    ;;
  esac
  set -- "$@" "$given"
  [ "$last" = -- ] || last=$word
done
exec "$real" "$@"
