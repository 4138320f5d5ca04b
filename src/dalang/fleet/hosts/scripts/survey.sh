# What a hardening needs to know beside the facts. $1 is Dalang's own key, and the rest are files.
own_key=$1
shift
[ -w /etc/ssh/sshd_config ] && echo "writable yes"
pid_file=$(sshd -T | awk 'tolower($1) == "pidfile" { print $2 }')
# sshd writes this file anew whenever it loads its configuration.
[ -f "$pid_file" ] && echo "unloaded $(find /etc/ssh/sshd_config /etc/ssh/sshd_config.d \
  -type f -newer "$pid_file" | head -n 1)"
echo "other_keys $(cut -d: -f6 /etc/passwd | sort -u | while read -r home; do
  cat "$home/.ssh/authorized_keys"
done | grep -v '^ *#' | grep ' AAAA' | grep -cvF "$own_key")"
command -v unattended-upgrade >/dev/null && echo "unattended_upgrades installed"
echo "mode:/etc/shadow $(stat -Lc %a /etc/shadow)"
for file; do
  [ -f "$file" ] && echo "$file $(base64 <"$file" | tr -d '\n')"
done
exit 0
