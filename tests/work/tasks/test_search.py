def test_search_finds_parts_of_words_in_any_case_and_follows_edits(server, project):
    def found(words):
        return [task["title"] for task in server.get("/tasks", project=project, q=words)]

    street = server.post("/tasks", project=project, title="Die STRASSE fegen", body="100% of it")
    server.post("/tasks", project=project, title='Say "hi" OR not', body="to the straße")

    assert found("straß") == ['Say "hi" OR not', "Die STRASSE fegen"]
    assert found("FEG of") == found("0%") == found(street["id"][:5]) == ["Die STRASSE fegen"]
    assert found('"hi" OR') == ['Say "hi" OR not']
    assert found("fegen NOT") == found("f*g") == []
    server.call("PATCH", f"/tasks/{street['id']}", json={"title": "Sweep"})
    assert (found("fegen"), found("wee")) == ([], ["Sweep"])
