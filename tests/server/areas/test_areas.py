from dalang.server.areas.settings import Area


def test_an_area_shows_once_it_is_turned_on_or_used(own_server):
    def where(field):
        return [area["name"] for area in own_server.get("/areas") if area[field]]

    assert [area["name"] for area in own_server.get("/areas")] == list(Area)
    assert where("turned_on") == where("in_use") == []

    own_server.call("PUT", "/settings/page.areas", json={"value": ["Crew"]})
    own_server.post("/cards", title="Order paper")
    assert (where("turned_on"), where("in_use")) == (["crew"], ["people"])
    assert "crew" in own_server.refusal("PUT", "/settings/page.areas", value=["crow"])["message"]
