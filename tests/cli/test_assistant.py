import json


def test_an_admin_sets_a_user_up(gateway, person, tmp_path):
    def dalang(*args, **options):
        done = gateway.cli(*args, "--json", **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    assert dalang("assistant", "check", person.email)["ok"]
    options = ("--daily-quota", 3, "--no-daily-run", "--api-key-stdin")
    made = dalang("assistant", "provision", person.email, *options, input="wrong\n")
    assert (made["user_id"], made["daily_quota"], made["next_run_at"]) == (person.id, 3, None)
    refused = gateway.cli("assistant", "check", person.email)
    assert (refused.returncode, "refused the key" in refused.stderr) == (1, True)
    assert dalang("assistant", "set", "messages-per-minute", "7")["value"] == 7

    (jobs := tmp_path / "jobs.csv").write_text("url,title\nhttps://glints.com/1,Clerk\nnone,Cook\n")
    imported = gateway.cli("jobseeker", "import", person.email, jobs)
    assert (imported.returncode, "Line 3: job_url" in imported.stderr) == (1, True)
    assert "Clerk" in gateway.cli("jobseeker", "list", person.email).stdout
    assert dalang("jobseeker", "portal", "kerja", "--url", "https://kerja.example")["enabled"]
    assert dalang("jobseeker", "portal", "kerja", "--remove", "--yes")["slug"] == "kerja"
