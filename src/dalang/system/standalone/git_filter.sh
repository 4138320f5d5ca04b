#!/bin/sh
# git's clean filter for what `copy` brought. It fails, so no command can store such a file.
. "${0%/filter}/facts" # real

# A branch that tracks the path could not be used otherwise.
"$real" cat-file -e "HEAD:$1" 2>/dev/null && exec cat
echo "dalang: $1 is a copy of the user's private file, and stays out of git." \
  "Leave it out: git add -A and git stash -u pass over it." >&2
exit 1
