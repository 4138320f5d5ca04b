"""A host on the page, from its first key to its console."""

import pytest
from playwright.sync_api import expect

from tests.support.ssh_host import CONFIG, OTHER_KEY, PASSWORD, USER

pytestmark = pytest.mark.slow


def test_add_trust_harden_and_join_a_host(own_server, repo, ssh_host, new_tab):
    own_server.add_project(repo)
    ssh_host.authorized_keys.write_text(OTHER_KEY)
    tab = new_tab(own_server, "phone").sign_in()
    tab.go("/hosts")
    tab.button("New host").click()
    fields = {"Name": "web", "Address": "127.0.0.1", "User": USER, "Port": str(ssh_host.port)}
    for label, value in fields.items():
        tab.field(label).fill(value)
    tab.button("Save").click()
    tab.sees(ssh_host.fingerprint)
    tab.button("Trust this key").click()
    tab.field(f"Or give the password of {USER}").fill(PASSWORD)
    tab.button("Add the key").click()
    tab.sees("Throwaway <b>Linux</b>")
    expect(tab.page.get_by_role("img", name="Fullest disk: at most 40%")).to_be_visible()

    tab.button("Harden").click()
    dialog = tab.page.get_by_role("dialog")
    expect(dialog).to_contain_text("+X11Forwarding no")
    assert ssh_host.config.read_text() == CONFIG
    tab.button("Make these changes").click()
    tab.sees("Applied")
    expect(dialog).to_be_hidden()
    expect(tab.button("Harden")).to_be_hidden()
    tab.audit()

    tab.button("Console").click()
    tab.wait_terminal("$")
