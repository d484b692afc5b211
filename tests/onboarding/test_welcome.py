import re


def test_whatever_the_welcome_suggests_works_at_once(visit, api):
    newcomer = {"level": 0, "environment": "preview", "round": "query_my_status"}
    page = visit("小草莓", **newcomer).get("/").text
    sayings = re.findall(r"<li>([^<]+)</li>", page.partition('class="sayings"')[2])
    assert sayings
    for saying in sayings:
        assert api("小草莓", **newcomer).say(saying)["status"] == "done"


def test_a_write_that_comes_too_early_is_told_the_way(api):
    newcomer = api("小草莓", level=0, environment="preview", round="query_my_status")
    assert "走完五轮入门" in newcomer.run("create_ticket", title="白屏").json()["reply"]
