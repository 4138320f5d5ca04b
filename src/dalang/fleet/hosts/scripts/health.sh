echo "load $(cut -d' ' -f2 /proc/loadavg)"
echo "cores $(grep -c '^processor' /proc/cpuinfo)"
echo "uptime $(cut -d' ' -f1 /proc/uptime)"
awk '/^MemTotal:/ { all = $2 } /^MemAvailable:/ { print "memory", 100 - 100 * $2 / all }' /proc/meminfo
# Images, such as snaps, are always full.
df -Pkl | awk '($1 ~ "^/dev/" && $1 !~ "^/dev/(loop|sr)") || $6 == "/" {
  if ($5 + 0 > most) most = $5 + 0 } END { print "disk", most + 0 }'
echo "system $(sed -n 's/^PRETTY_NAME=//p' /etc/os-release | tr -d '"')"
