# One hardening, on its host: `sh hardening.sh apply SECONDS | keep | undo [anyway]`.
# Beside it lie `paths`, a file to a line, and each one's `old.N` (if it existed) and `new.N`;
# also `kernel.new`, `modes.old` and `modes.new`.
PATH=$PATH:/usr/sbin:/sbin
cd "$(dirname "$0")" || exit 1

# A link is made once, so of keeping and undoing only the first happens.
decide() { ln -s "$1" decision 2>/dev/null || [ "$(readlink decision)" = "$1" ]; }

# put FILE CONTENT: in one step, with the owner and mode that the file has.
put() {
  real=$(readlink -f "$1") || return 1
  if [ -e "$real" ]; then cp -p "$real" "$real.dalang"; else (umask 022 && : >"$real.dalang"); fi &&
    cat "$2" >"$real.dalang" && mv "$real.dalang" "$real"
}

reload_sshd() {
  grep -q sshd_config paths || return 0
  sshd -t || return 1
  systemctl reload ssh 2>/dev/null || systemctl reload sshd 2>/dev/null || {
    pid=$(cat "$(sshd -T | awk 'tolower($1) == "pidfile" { print $2 }')") &&
      grep -q sshd "/proc/$pid/comm" && kill -HUP "$pid"
  }
}

set_kernel() { while read -r name value; do echo "$value" >"/proc/sys/$name" || return 1; done <"$1"; }
set_modes() { while read -r mode path; do chmod "$mode" "$path" || return 1; done <"$1"; }

apply() {
  n=0
  while read -r path; do
    n=$((n + 1))
    if [ -e "old.$n" ]; then cmp -s "old.$n" "$path"; else [ ! -e "$path" ]; fi ||
      { echo "$path has changed since the preview." && return 1; }
  done <paths
  while read -r name _; do echo "$name $(cat "/proc/sys/$name")"; done <kernel.new >kernel.old
  # From here on the host undoes it by itself, whatever becomes of Dalang or of this connection.
  : >started
  $(command -v setsid) nohup sh -c 'sleep "$1"; [ -L decision ] || sh ./hardening.sh undo' sh "$1" \
    </dev/null >/dev/null 2>&1 &
  n=0
  while read -r path; do
    n=$((n + 1))
    mkdir -p "$(dirname "$path")" && put "$path" "new.$n" || return 1
  done <paths
  set_kernel kernel.new && set_modes modes.new && reload_sshd
}

undo() {
  decide undo
  [ "$(readlink decision)" = undo ] || [ "$1" = anyway ] || return 1
  if [ -e started ] && [ ! -e undone ]; then
    n=0
    while read -r path; do
      n=$((n + 1))
      if [ -e "old.$n" ]; then put "$path" "old.$n"; else rm -f "$path"; fi || return 1
    done <paths
    set_kernel kernel.old 2>/dev/null
    set_modes modes.old
    reload_sshd
  fi
  : >undone
}

case $1 in
  apply) apply "$2" ;;
  keep) decide keep ;;
  undo) undo "$2" ;;
esac
