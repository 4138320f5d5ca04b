import json
import subprocess
from contextlib import ExitStack

import pytest

from dalang.fleet.machines import hub
from dalang.runs.worktrees.ports import free_port
from tests.support.fleet import link, wait_link, wait_synced
from tests.support.waiting import wait_for


@pytest.mark.long
def test_a_cluster_of_three_survives_the_loss_of_its_leader(fleet, tmp_path):
    desk, laptop, taken = fleet.alone("desk"), fleet.alone("laptop"), set()
    while len(taken) < 6:
        taken.add(free_port())
    ports, routes = sorted(taken)[:3], sorted(taken)[3:]
    users = [
        {"user": name, "password": f"{name}'s password"}
        | {"permissions": desk.get("/hub/permissions", machine=name)}
        for name in ("desk", "laptop")
    ]
    with ExitStack() as stack:
        nodes = []
        for port, route in zip(ports, routes, strict=True):
            cluster = {"name": "three", "listen": f"127.0.0.1:{route}"}
            cluster["routes"] = [f"nats://127.0.0.1:{other}" for other in routes if other != route]
            config = {"server_name": f"node{port}", "listen": f"127.0.0.1:{port}"}
            config |= {"jetstream": {"store_dir": str(tmp_path / str(port))}, "cluster": cluster}
            config |= {"authorization": {"users": users}, "log_file": str(tmp_path / f"{port}.log")}
            (file := tmp_path / f"{port}.conf").write_text(json.dumps(config, indent=1))
            nodes.append(stack.enter_context(subprocess.Popen([hub.program(), "--config", file])))
            stack.callback(nodes[-1].kill)

        def logged(words):
            logs = [tmp_path / f"{port}.log" for port in ports]
            return [n for n, log in enumerate(logs) if log.exists() and words in log.read_text()]

        wait_for(lambda: logged("metadata leader"), "the cluster to form")
        how = {"urls": [f"nats://127.0.0.1:{port}" for port in ports], "replicas": 3}
        refusal = desk.refusal("POST", "/hub/cluster", name="desk", password="wrong", **how)
        assert (refusal["code"], link(desk)) == ("hub_refused", None)
        for machine in (desk, laptop):
            login = {"name": machine.name, "password": f"{machine.name}'s password"}
            body = how | login | {"lease_seconds": 8}
            # A cluster that has just formed may not know all of its nodes yet.
            wait_for(lambda m=machine, b=body: m.http.post("/api/hub/cluster", json=b).is_success)
        assert desk.refusal("POST", "/machines", name="third")["code"] == "not_the_hub"
        before = desk.post("/cards", title="Before")
        wait_synced(laptop, f"/cards/{before['id']}")

        nodes[logged("new stream leader for '$G > KV_dalang'")[0]].kill()
        laptop.call("PATCH", f"/cards/{before['id']}", json={"body": "Edited meanwhile"})
        after = desk.post("/cards", title="After")
        wait_synced(desk, f"/cards/{before['id']}", body="Edited meanwhile")
        wait_synced(laptop, f"/cards/{after['id']}", title="After")
        wait_for(lambda: wait_link(laptop)["unsent"] == 0, "the laptop to learn that it was heard")
