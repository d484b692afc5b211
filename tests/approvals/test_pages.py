from django.db import connection
from django.test.utils import CaptureQueriesContext

from approvals import doctor
from integrations.checkup import findings_of
from tests.approvals.cast import MODULE
from tests.support.doors import text_of


def test_the_list_filters_by_what_waits_for_me_and_by_commit(crew):
    live, waiting = crew.publish("一"), crew.request("二")

    def listed(**filters):
        shown = text_of(crew.browser_of("肥猫").get("/releases", params=filters).text)
        return [each for each in (live, waiting) if f"{each.title} 发布 {each.pk} " in shown]

    assert listed() == [live, waiting]
    assert listed(waiting="on") == [waiting]
    assert listed(keyword=live.short_commit.upper()) == [live]


def test_a_modules_markup_is_shown_as_text(crew):
    release = crew.request({"index.html": "<script>a()</script>", "<i>.txt": "名字"})

    shown = crew.browser_of("肥猫").get(release.get_absolute_url()).text

    assert "<script>a()" not in shown and "<i>" not in shown
    assert "<script>a()</script>" in text_of(shown)


def test_queries_do_not_grow_with_releases_or_files(crew, client, team):
    client.force_login(team("肥猫"))

    def queries(files):
        release = crew.request(
            {f"{n}.html": str(files) for n in range(files)} | {"index.html": "一"}
        )
        with CaptureQueriesContext(connection) as captured:
            for path in ("/releases", release.get_absolute_url(), f"/sites/preview/{MODULE}/"):
                assert client.get(path, follow=True).status_code == 200
        return len(captured)

    few = queries(1)
    for number in range(5):
        crew.preview({"more.html": str(number)})

    assert queries(50) == few


def test_the_doctor_names_what_stands_in_a_releases_way(crew):
    def findings():
        return [(each.state, each.sentence) for each in findings_of(doctor.releases)]

    assert findings()[0] == ("fine", "授权人：桔子、肥猫。")
    assert findings()[1][0] == "fault" and "GUANGHU_SITE_REPOSITORY" in findings()[1][1]
    crew.commit("一")
    assert "user-center" in findings()[1][1] and MODULE not in findings()[1][1]


def test_a_keyword_in_full_width_finds_what_the_plain_one_does(crew):
    crew.preview("一")
    assert "预览 status-board" in crew.browser_of("小草莓").read(
        "/releases", keyword="ＳＴＡＴＵＳ"
    )
