"""The compliance checklist: what each item looks at, and how it is fixed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from dalang.fleet.hosts.remote import Facts, short
from dalang.fleet.hosts.schemas import ChecklistItem, ItemState


@dataclass(frozen=True)
class Item:
    id: str
    title: str
    #: Each fact that it needs, with the test that its value must pass.
    tests: Mapping[str, Callable[[str], bool]]
    remedy: str
    #: What hardening sets: in sshd's configuration, in the kernel and in apt's configuration.
    sshd: Mapping[str, str] = field(default_factory=dict)
    kernel: Mapping[str, str] = field(default_factory=dict)
    apt: Mapping[str, str] = field(default_factory=dict)
    #: A file that hardening closes to others.
    private_file: str | None = None
    #: Whoever has no key of their own may be shut out by it.
    ends_passwords: bool = False

    @property
    def can_harden(self) -> bool:
        return bool(self.sshd or self.kernel or self.apt or self.private_file)

    def undone_by_match(self, facts: Facts) -> dict[str, str]:
        """The failing values that sshd's `Match` blocks set, which win over any other."""
        return {
            f"{name} in a Match block": value
            for name, passes in self.tests.items()
            for value in facts.get(f"match.{name}", "").split()
            if not passes(value)
        }

    def judge(self, facts: Facts) -> ChecklistItem:
        seen = {name: facts[name] for name in self.tests if name in facts}
        state: ItemState = "pass" if len(seen) == len(self.tests) else "unknown"
        matched = self.undone_by_match(facts)
        if matched or not all(self.tests[name](value) for name, value in seen.items()):
            state = "fail"
        seen |= matched
        found = ", ".join(f"{_label(name)}: {value or 'none'}" for name, value in seen.items())
        return ChecklistItem(
            id=self.id,
            title=self.title,
            state=state,
            found=short(found) or "It cannot be read on this host, or not without root.",
            remedy=self.remedy,
            can_harden=self.can_harden,
        )


def _label(fact: str) -> str:
    return fact.removeprefix("sshd.").rpartition("/")[2].replace("_", " ")


def _is(*good: str) -> Callable[[str], bool]:
    return lambda value: value in good


def _sshd(
    id: str,
    title: str,
    settings: dict[str, str],
    test: Callable[[str], bool] = "no".__eq__,
    *,
    ends_passwords: bool = False,
) -> Item:
    lines = " and ".join(f"`{name} {value}`" for name, value in settings.items())
    tests = {f"sshd.{name.lower()}": test for name in settings}
    return Item(id, title, tests, f"Set {lines} for sshd.", settings, ends_passwords=ends_passwords)


def _kernel(id: str, title: str, name: str, value: str) -> Item:
    remedy = f"Set `{name.replace('/', '.')} = {value}` with sysctl."
    return Item(id, title, {name: _is(value)}, remedy, kernel={name: value})


ITEMS = (
    _sshd(
        "ssh-passwords",
        "SSH takes no passwords",
        {"PasswordAuthentication": "no", "KbdInteractiveAuthentication": "no"},
        ends_passwords=True,
    ),
    _sshd(
        "ssh-root",
        "Root cannot log in with a password",
        {"PermitRootLogin": "prohibit-password"},
        _is("no", "prohibit-password", "without-password", "forced-commands-only"),
        ends_passwords=True,
    ),
    _sshd("ssh-empty-passwords", "SSH refuses empty passwords", {"PermitEmptyPasswords": "no"}),
    # Not fewer tries: an SSH agent that holds several keys uses one up for each.
    _sshd("ssh-tries", "SSH allows six tries at most", {"MaxAuthTries": "6"}, _is(*"123456")),
    _sshd("ssh-x11", "SSH forwards no X11", {"X11Forwarding": "no"}),
    _kernel("syn-cookies", "SYN cookies are on", "net/ipv4/tcp_syncookies", "1"),
    _kernel("redirects", "ICMP redirects are ignored", "net/ipv4/conf/all/accept_redirects", "0"),
    _kernel(
        "source-routes", "Source routes are refused", "net/ipv4/conf/all/accept_source_route", "0"
    ),
    Item(
        "one-root",
        "Only root has user id 0",
        {"other_roots": _is("")},
        "Remove the other accounts, or give each an id of its own.",
    ),
    Item(
        "empty-passwords",
        "No account has an empty password",
        {"no_password": _is("")},
        "Lock each one: `passwd -l NAME`",
    ),
    Item(
        "shadow",
        "Password hashes are private",
        {"shadow_others": _is("---")},
        "Run `chmod o= /etc/shadow`, and change the passwords.",
        private_file="/etc/shadow",
    ),
    Item(
        "firewall",
        "A firewall filters what comes in",
        {"firewall": lambda name: name != "none"},
        "Allow SSH and your services in ufw, firewalld or nftables, then switch it on.",
    ),
    Item(
        "security-updates",
        "No security update is waiting",
        {"security_updates": _is("0")},
        "Run `apt-get upgrade` or `dnf upgrade --security`.",
    ),
    Item(
        "auto-updates",
        "Updates install by themselves",
        {"auto_updates": _is("on")},
        "Install and switch on unattended-upgrades or dnf-automatic.",
        apt={"APT::Periodic::Update-Package-Lists": "1", "APT::Periodic::Unattended-Upgrade": "1"},
    ),
    Item("reboot", "No reboot is waiting", {"reboot": _is("not needed")}, "Reboot it."),
    Item(
        "clock",
        "The clock is synchronized",
        {"clock_synced": _is("yes")},
        "Run `timedatectl set-ntp true`.",
    ),
)


def judge(facts: Facts) -> list[ChecklistItem]:
    return [item.judge(facts) for item in ITEMS]
