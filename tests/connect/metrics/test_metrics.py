from prometheus_client.parser import text_string_to_metric_families


def test_a_scrape_needs_its_token_and_follows_the_work(server, project):
    assert server.client().get("/metrics").status_code == 401
    token = server.post("/tokens", name="prometheus", capabilities=["metrics:read"])["token"]

    def scrape():
        families = text_string_to_metric_families(server.client(token).get("/metrics").text)
        return {(s.name, *s.labels.values()): s.value for each in families for s in each.samples}

    before = scrape()
    server.finish_task(project, "true")
    for number in range(3):
        server.http.get(f"/api/runs/made-up-{number}")
        server.http.request("PUT", f"/api/made-up-{number}")
    after = scrape()

    def rise(*series):
        return after[series] - before.get(series, 0)

    assert rise("dalang_tasks", "done") == 1
    assert rise("dalang_http_requests_total", "GET /api/runs/{run_id}", "404") == 3
    assert rise("dalang_http_requests_total", "other", "404") == 3
    assert rise("dalang_events_total") > 3
    assert ("dalang_landings", "conflict") in after
    assert "made-up" not in str(after)
