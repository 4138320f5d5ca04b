"""What the user may do in their own checkout, as shell. `$m` is the act's mark."""

_TIP_IS_THEIRS = 'git log -1 --format=%s | grep -q "^Mine"'

USER_ACTS = {
    "commit": 'echo $m >own-$m; git add own-$m; git commit -qm "Mine $m" own-$m',
    "commit_shared": 'echo $m >>shared; git commit -qm "Mine $m" shared',
    "amend": "echo $m >own-$m; git add own-$m; git commit -q --amend --no-edit own-$m",
    "drop_commit": f"{_TIP_IS_THEIRS} && git reset -q --keep HEAD~1",
    "edit": "echo $m >>notes",
    "edit_shared": "echo $m >>shared",
    "stage": "echo $m >own-$m; git add own-$m; echo more >>own-$m",
    "ignored": "mkdir -p lib; echo $m >lib/own-$m",
    "stash": "echo $m >>notes; git stash -q",
    "switch": "git switch -qc own-$m",
    "switch_back": "git switch -q main",
    "push": "git push -q origin main",
}
