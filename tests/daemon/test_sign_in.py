def test_a_link_signs_in_once(site, label):
    link = site.sign_in_link(label)
    browser = site.signed_in(link=link)
    session = browser.get("/api/session").json()
    user = session["user"]
    assert session == {
        "user": user,
        "name": label,
        "isOwner": False,
        "conversation": f"default-{user}",
        "timezone": "UTC",
    }
    again = site.browser().post("/api/session", json={"token": link.partition("#")[2]})
    assert again.status_code == 401 and "intentd console" in again.json()["detail"]
    assert browser.get("/api/agents").status_code == 200 and browser.get("/api/undelivered").status_code == 403
    assert browser.delete("/api/session").status_code == 204
    assert browser.get("/api/session").status_code == 401
