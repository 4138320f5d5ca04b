from contextlib import closing

from tests.support.fleet import news, wait_synced
from tests.support.ssh_host import SshHost
from tests.support.waiting import wait_for


def test_a_host_travels_without_keys_and_no_machine_can_move_anothers_pin(
    fleet, tmp_path, ssh_host
):
    with closing(SshHost(tmp_path / "impostor")) as impostor:
        here, there = fleet.add("here"), fleet.add("there")
        host = ssh_host.register(here)
        wait_synced(
            there, host, name="web", port=ssh_host.port, state="untrusted", fingerprint=None
        )
        assert not there.home.ssh.exists()

        there.call("PATCH", host, json={"port": impostor.port})
        there.post(f"{host}/trust", fingerprint=impostor.fingerprint)
        wait_synced(here, host, state="key_changed", fingerprint=ssh_host.fingerprint)
        assert any("Another machine changed a host" in text for text in news(here))

        there.call("DELETE", host)
        wait_for(lambda: here.get("/hosts") == [], "the removal to arrive")
