# One fact to a line. What cannot be read is left out, and counts as unknown.
have() { command -v "$1" >/dev/null; }
sshd -T | awk '{ print "sshd." tolower($1), $2 }'
# That leaves out what `Match` blocks set for some users or addresses.
for file in /etc/ssh/sshd_config /etc/ssh/sshd_config.d/*.conf; do
  awk '{ gsub(/[="]/, " "); $0 = tolower($0) } on { print $1, $2 } $1 == "match" { on = 1 }' "$file"
done | awk '/^[a-z]/ { all[$1] = all[$1] " " $2 } END { for (k in all) print "match.sshd." k all[k] }'
for name in tcp_syncookies conf/all/accept_redirects conf/all/accept_source_route; do
  [ -r "/proc/sys/net/ipv4/$name" ] && echo "net/ipv4/$name $(cat "/proc/sys/net/ipv4/$name")"
done
echo "other_roots $(awk -F: '$3 == 0 && $1 != "root" { printf "%s ", $1 }' /etc/passwd)"
[ -r /etc/shadow ] && echo "no_password $(awk -F: '$2 == "" { printf "%s ", $1 }' /etc/shadow)"
[ -e /etc/shadow ] && echo "shadow_others $(ls -lL /etc/shadow | cut -c8-10)"

if ufw status | grep -q '^Status: active'; then echo "firewall ufw"
elif firewall-cmd --state >/dev/null; then echo "firewall firewalld"
elif nft list ruleset | awk '/chain / { on = 0 } /hook input/ { on = 1 }
  on && /drop|reject/ { found = 1 } END { exit !found }'; then echo "firewall nftables"
elif iptables -S INPUT | grep -q 'DROP\|REJECT'; then echo "firewall iptables"
elif [ -r /etc/shadow ]; then echo "firewall none" # without root, the rules cannot be seen
fi

if have apt-get && upgrades=$(apt-get -s -o Debug::NoLocking=1 dist-upgrade); then
  echo "security_updates $(echo "$upgrades" | grep -ci '^Inst .*securi')"
  if have unattended-upgrade && apt-config dump | grep -q 'Periodic::Unattended-Upgrade "[1-9a]'
  then echo "auto_updates on"; else echo "auto_updates off"; fi
  if [ -e /run/reboot-required ]; then echo "reboot needed"; else echo "reboot not needed"; fi
elif have dnf; then
  upgrades=$(dnf -q -C updateinfo list --security) &&
    echo "security_updates $(echo "$upgrades" | grep -c .)"
  if systemctl list-timers | grep -q 'dnf5*-automatic'
  then echo "auto_updates on"; else echo "auto_updates off"; fi
fi
synced=$(timedatectl show -p NTPSynchronized --value) && echo "clock_synced $synced"
exit 0
