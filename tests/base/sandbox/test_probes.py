def test_a_cli_is_probed_where_it_will_run(new_server, repo, tmp_path):
    (library := tmp_path / "library").mkdir()
    (library / "version").write_text("2.1.0 (Claude Code)\n")
    (cli := tmp_path / "claude").write_text(
        f"""#!/bin/sh
        [ "$1" != --version ] || exec cat {library}/version
        echo '{{"loggedIn": true}}'
        """
    )
    cli.chmod(0o755)
    new_server.configure(agents={"claude": {"command": [str(cli)]}, "codex": {"command": ["none"]}})
    project = new_server.start().add_project(repo)

    def claude():
        return next(agent for agent in new_server.get("/agents") if agent["name"] == "claude")

    assert claude()["version"] == "2.1.0"

    new_server.configure(sandbox={"enabled": True})
    new = {"project": project, "title": "Try", "agent": "claude", "start": True}
    refusal = new_server.refusal("POST", "/tasks", **new)["message"]
    assert f"{library}/version" in refusal
    assert "sandbox.readable" in refusal

    new_server.configure(sandbox={"readable": [str(library)]})
    assert (claude()["version"], claude()["problem"]) == ("2.1.0", None)
