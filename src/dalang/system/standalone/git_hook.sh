#!/bin/sh
# Every git hook of an agent's worktree. It refuses changes to the user's branches, tags and stash,
# and then runs the repository's own hook of the same name.
name=${0##*/} guard=${0%/hooks/*}
. "$guard/facts" # real, common, branch, stash, notes, hooks, settings
[ "${GIT_DIR:-}" != "$stash" ] || exit 0

refuse() {
  echo "dalang: $1" >&2
  exit 1
}

theirs() (
  hook=$hooks/$1
  shift
  [ -f "$hook" ] && [ -x "$hook" ] || exit 0
  # The switches of husky, lefthook and pre-commit are as the user has them.
  unset HUSKY LEFTHOOK LEFTHOOK_EXCLUDE SKIP
  eval "${DALANG_HOOK_SWITCHES:-}"
  # It sees the user's settings, and the worktree's own stash.
  given=$GIT_CONFIG_PARAMETERS
  GIT_CONFIG_PARAMETERS=${given%%" $settings"*}${given#*" $settings"} PATH=$guard/bin:$PATH exec "$hook" "$@"
)

check_update() { # NEW REF
  case $2 in
  refs/stash)
    case $1 in *[!0]*) ;; *) : >"$notes/stash-dropped" ;; esac
    # `--autostash` stores its entry by itself, when that does not apply again.
    if "$real" log -1 --format=%s "$1" -- 2>/dev/null | grep -q ': autostash$'; then
      "$guard/bin/git" stash store -m autostash "$1" &&
        refuse "your changes are safe in this worktree's own stash: see git stash list."
    fi
    refuse "that is the user's stash. For this worktree's own, run $guard/bin/git stash"
    ;;
  ORIG_HEAD) # a merge, a pull or a rebase begins with this
    if grep -qxF -- "$("$real" rev-parse --absolute-git-dir)" "$guard/checkouts"; then
      refuse "that checkout is not yours to change. Work in $checkout."
    fi
    ;;
  refs/heads/* | refs/tags/*)
    if [ "$2" = "refs/heads/$branch" ] || grep -qsxF -- "$2" "$notes/made"; then return; fi
    if ! present=$("$real" rev-parse -q --verify "$2"); then
      echo "$2" >>"$notes/made"
    elif [ "$present" != "$1" ]; then
      refuse "${2#refs/*/} is the user's, and stays as it is. Commit on $branch: Dalang lands it."
    fi
    ;;
  esac
}

case $name in
reference-transaction)
  [ "$1" = prepared ] || { theirs "$name" "$@"; exit; }
  updates=''
  while read -r old new ref; do
    updates="$updates$old $new $ref
"
    check_update "$new" "$ref" </dev/null
  done
  [ ! -x "$hooks/$name" ] || printf %s "$updates" | theirs "$name" "$@"
  exit
  ;;
pre-push) # the receiving side would not be guarded
  far=$(unset GIT_DIR && cd "${2#file://}" 2>/dev/null &&
    "$real" rev-parse --path-format=absolute --git-common-dir 2>/dev/null)
  [ "$far" != "$common" ] || refuse "that is the user's repository. Commit on $branch: Dalang lands it."
  updates=$(cat)
  printf '%s\n' "$updates" | while read -r _ _ ref present; do
    case $present in
    *[!0]*)
      [ "$ref" = "refs/heads/$branch" ] || grep -qsxF -- "$ref" "$notes/pushed" ||
        refuse "${ref#refs/*/} on $1 is not yours to change. Commit on $branch: Dalang lands it."
      ;;
    *) echo "$ref" >>"$notes/pushed" ;;
    esac
  done || exit
  { [ -z "$updates" ] || printf '%s\n' "$updates"; } | theirs "$name" "$@"
  exit
  ;;
pre-commit) echo "$PPID" >"$notes/checked" ;;
prepare-commit-msg) # --no-verify skips pre-commit and commit-msg, but not this one
  checked=$(cat "$notes/checked" 2>/dev/null)
  rm -f "$notes/checked"
  here=$("$real" rev-parse --absolute-git-dir)
  for replaying in rebase-merge rebase-apply CHERRY_PICK_HEAD MERGE_HEAD; do
    [ ! -e "$here/$replaying" ] || checked=$PPID
  done
  if [ "$checked" != "$PPID" ]; then
    theirs "$name" "$@" || exit
    theirs pre-commit && { [ "${2:-}" != message ] || theirs commit-msg "$1"; } ||
      refuse "the repository's hooks apply even with --no-verify."
    exit
  fi
  ;;
esac
theirs "$name" "$@"
