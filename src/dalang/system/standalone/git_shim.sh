#!/bin/sh
# The `git` of an agent's PATH. It gives the worktree a stash of its own, and keeps the agent out of
# the user's checkouts. Every other call, and every other repository, gets git as it is.
guard=${0%/bin/git}
. "$guard/facts" # real, checkout, common, branch, stash, notes, settings

refuse() {
  echo "dalang: $1" >&2
  exit 1
}

command='' options=0 value='' look=${GIT_DIR:+yes}
for word; do
  if [ -n "$value" ]; then
    value=''
  else
    case $word in
    -C | --git-dir | --work-tree) value=yes look=yes ;;
    -c | --namespace | --config-env | --attr-source) value=yes ;;
    --git-dir=* | --work-tree=*) look=yes ;;
    -*) ;;
    *) command=$word && break ;;
    esac
  fi
  options=$((options + 1))
done

# ask QUESTION ARGUMENTS...: git, with the options that came before the command.
ask() (
  question=$1 left=$options
  shift
  for word; do
    shift
    [ "$left" -le 0 ] || set -- "$@" "$word"
    left=$((left - 1))
  done
  # shellcheck disable=SC2086
  exec "$real" "$@" $question 2>/dev/null
)

# An alias is judged by what it stands for. The commonest commands are spared the question.
case $command in
'' | add | commit | diff | log | ls-files | rev-parse | show | status) ;;
*)
  meaning=$(ask "config --get alias.$command" "$@")
  case $meaning in *[\"\'*]*) ;; stash* | branch* | config* | gc* | reflog* | remote* | worktree*)
    [ "${meaning%% *}" = "$command" ] || {
      at=0
      for word; do
        shift
        # shellcheck disable=SC2086
        if [ "$at" -eq "$options" ]; then set -- "$@" $meaning; else set -- "$@" "$word"; fi
        at=$((at + 1))
      done
      command=${meaning%% *}
    }
    ;;
  esac
  ;;
esac

case $PWD/ in "$checkout"/*) ;; *) look=yes ;; esac
case $command in
branch | cherry-pick | config | gc | merge | pack-refs | prune | reflog | remote | submodule | worktree) look=yes ;;
esac
case " $*" in *" stash"* | *" core.hooks"[Pp]ath=*) look=yes ;; esac
[ -n "$look" ] || exec "$real" "$@"

where=$(ask "rev-parse --absolute-git-dir" "$@")
case $where in "$stash") exec "$real" "$@" ;; "$common" | "$common"/worktrees/*) ;; *) exec "$real" "$@" ;; esac

is_the_users() { # BRANCH
  [ "$1" != "$branch" ] && ! grep -qsxF "refs/heads/$1" "$notes/made" &&
    "$real" --git-dir="$where" show-ref -q --verify "refs/heads/$1"
}

if grep -qxF -- "$where" "$guard/checkouts"; then
  case $command:" $* " in
  stash:*" stash list "* | stash:*" stash show "* | apply:*" --check "*) ;;
  add:* | am:* | apply:* | bisect:* | checkout:* | checkout-index:* | cherry-pick:* | clean:* | commit:* | \
    merge:* | mv:* | pull:* | read-tree:* | rebase:* | reset:* | restore:* | revert:* | rm:* | \
    sparse-checkout:* | stash:* | switch:* | update-index:*)
    refuse "that checkout is not yours to change. Work in $checkout."
    ;;
  esac
fi

case $command:" $* " in
gc:* | pack-refs:* | prune:* | reflog:*" expire "* | reflog:*" delete "* | reflog:*" drop "* | \
  worktree:*" worktree prune "* | submodule:*" deinit "*)
  refuse "that would act on the user's own checkouts and history too, and is not needed here."
  ;;
merge:*" --squash "* | cherry-pick:*" -n "* | cherry-pick:*" --no-commit "*)
  # These leave no commit to say whose changes they brought.
  for word; do
    case $word in -*) ;; *) "$real" rev-parse -q --verify "${word##*..}^{commit}" ;; esac
  done >>"$notes/taken" 2>/dev/null
  ;;
worktree:*" -"[bB]" "*) ;;
worktree:*" add "*) # While a branch is checked out there, the user cannot switch to it.
  for word; do
    ! is_the_users "$word" || { set -- "$@" --detach && break; }
  done
  ;;
remote:*" remove "* | remote:*" rm "* | remote:*" rename "* | remote:*" set-url "*)
  refuse "the remotes are the user's, and stay as they are."
  ;;
config:*" --global "* | config:*" --system "* | config:*" --file"* | config:*" -f "*) ;;
config:*" --get"* | config:*" get "* | config:*" list "*) ;;
config:*) # What it sets holds for this worktree alone.
  words=0 at=0
  for word; do
    at=$((at + 1))
    [ "$at" -le $((options + 1)) ] || case $word in
    --unset* | --remove-section | --edit | -e) words=2 ;;
    -*) ;;
    *) words=$((words + 1)) ;;
    esac
  done
  if [ "$words" -ge 2 ]; then
    at=0
    for word; do
      shift
      at=$((at + 1))
      [ "$at" -le $((options + 1)) ] || case $word in --local | --worktree) ;; *) set -- "$@" "$word" ;; esac
    done
    GIT_CONFIG=$notes/config exec "$real" config "$@"
  fi
  ;;
worktree:*" remove "* | worktree:*" move "*)
  for word; do
    [ ! -f "$word/.git" ] ||
      ! grep -qxF -- "$("$real" -C "$word" rev-parse --absolute-git-dir)" "$guard/checkouts" ||
      refuse "that checkout is not yours to change. Work in $checkout."
  done
  ;;
esac

# A hook could stop a renaming only half way.
case $command:" $* " in branch:*" -"[mMcC]" "* | branch:*" --move "* | branch:*" --copy "*)
  at=0 names=''
  for word; do
    case $word in -*) ;; *) [ "$at" -le "$options" ] || names="$names $word" ;; esac
    at=$((at + 1))
  done
  case $names in " "*" "*) ;; *) names="$("$real" --git-dir="$where" branch --show-current)$names" ;; esac
  for name in $names; do
    ! is_the_users "$name" ||
      refuse "$name is the user's, and stays as it is. Commit on $branch: Dalang lands it."
  done
  echo "refs/heads/$name" >>"$notes/made"
  ;;
esac

in_own_stash() {
  GIT_DIR=$stash GIT_OBJECT_DIRECTORY=$common/objects "$real" "$@"
}

# Where the guard's hooks are on, they stay on. `stash@{N}` is an entry of the worktree's own stash.
at=0
for word; do
  shift
  at=$((at + 1))
  case $word in
  core.hooks[Pp]ath=*)
    case ${GIT_CONFIG_PARAMETERS:-} in *"$settings"*)
      [ "$at" -gt "$options" ] || word=core.hooksPath=$guard/hooks
      ;;
    esac
    ;;
  'stash@{'*'}'*)
    [ "$command" = stash ] || word=$(in_own_stash rev-parse -q --verify "$word" 2>/dev/null) ||
      refuse "this worktree's stash has no such entry."
    ;;
  esac
  set -- "$@" "$word"
done
[ "$command" = stash ] || exec "$real" "$@"
case " $* " in *" stash branch "*) refuse "use git switch -c NAME, then git stash pop." ;; esac

# git keeps one stash for each repository. So the command runs in an empty one, which is given this
# worktree's files, index, HEAD, objects and settings.
top=$(ask "rev-parse --show-toplevel" "$@") && head=$(ask "rev-parse HEAD" "$@") || exit
if [ ! -e "$stash/info" ]; then
  format=$(ask "rev-parse --show-object-format" "$@")
  (
    unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
    GIT_DEFAULT_REF_FORMAT=files "$real" init -q --bare --template= --object-format="$format" \
      --initial-branch="${branch:-detached}" "$stash"
  ) || exit
  "$real" config --file "$stash/config" core.bare false
  "$real" config --file "$stash/config" include.path "$common/config"
  for shared in lfs git-crypt shallow info; do
    [ ! -e "$common/$shared" ] || ln -sfn "$common/$shared" "$stash/$shared"
  done
  mkdir -p "$stash/info"
fi
for part in "$where"/sharedindex.*; do
  [ ! -e "$part" ] || ln -f "$part" "$stash/"
done
export GIT_WORK_TREE="$top" GIT_INDEX_FILE="${GIT_INDEX_FILE:-$where/index}"
in_own_stash update-ref HEAD "$head" && in_own_stash "$@"
