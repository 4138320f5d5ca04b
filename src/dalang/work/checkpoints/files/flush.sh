#!/bin/sh
# Installed by `dalang checkpoint install`, which overwrites changes to this file.
# Commits the agent's checkpoint and nothing else. Needs only git. Always exits 0, because any
# other status means something to the agent CLI.

# Inside a Dalang run, snapshots keep the checkpoint off the task's branch.
[ -z "${DALANG_RUN_DIR:-}" ] || exit 0

mode=${1:-}
subject="wal: flush $(date +%Y%m%dT%H%M)"
[ "$mode" != --pause ] || subject="wal: pause"

top=$(git -C "${CLAUDE_PROJECT_DIR:-.}" rev-parse --show-toplevel) && cd "$top" || exit 0
git_dir=$(git rev-parse --git-dir) || exit 0
for busy in index.lock MERGE_HEAD CHERRY_PICK_HEAD REVERT_HEAD BISECT_LOG rebase-merge rebase-apply
do
  if [ -e "$git_dir/$busy" ]; then
    echo "git is busy ($git_dir/$busy exists), so the checkpoint was not committed." >&2
    exit 0
  fi
done

set --
for path in .claude/WAL.md .claude/agent-memory .claude/workflows/runs; do
  # One at a time: adding several fails entirely when one is absent.
  git add --all -- "$path" 2>/dev/null
  git diff --cached --quiet -- "$path" || set -- "$@" "$path"
done
[ $# -gt 0 ] || exit 0

# No git hooks and no signing: they could push, prompt or hang. The closing commit gets both.
git -c core.hooksPath=/dev/null commit --quiet --no-gpg-sign -m "$subject" -- "$@" || exit 0

# Only the CLI sends this event, so the note proves that the hook is live in this clone.
if [ "$mode" = --hook ] && [ ! -t 0 ] && grep -q '"hook_event_name": *"Stop"'; then
  git rev-parse HEAD >"$(git rev-parse --git-common-dir)/dalang-wal-hook"
fi
exit 0
