#!/bin/sh
# Claude Code's CLAUDE_CODE_SHELL_PREFIX. It gets each command, hook and MCP server as one script.
# Set above: mark, theirs, and the functions enter, hide and is_ours.
case $1 in
*' && pwd -P >| '*) ;; # only a tool's command ends so
*)
  if [ -n "${CLAUDE_PROJECT_DIR:-}" ]; then
    export DALANG_PREFIXED=1
    ! is_ours "$1" || exec /bin/sh -c "$1"
    # The repository's hooks and servers may run code that the agent wrote.
    hide /bin/sh -c "${theirs:-eval} \"\$0\"" "$1"
  fi
  ;;
esac

case ${1%%&&*} in *snapshot-zsh-*) shell=zsh ;; *) shell=bash ;; esac
case ${CLAUDE_CODE_SHELL:-${SHELL:-}} in *"$shell") shell=${CLAUDE_CODE_SHELL:-$SHELL} ;; esac
if [ -n "$theirs" ]; then set -- /bin/sh -c "$theirs \"\$0\"" "$1"; else set -- "$shell" -c "$1"; fi
# The gate adds the mark to a command that it asks about, and no command can read it.
case $* in *"$mark"*) exec "$@" ;; esac
enter "$PWD" "$@"
