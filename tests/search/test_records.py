import random
import re

from audit.folding import fold
from audit.models import IndexMark
from audit.search import excerpt, indexing, matching, newest_matching
from audit.tasks import index_text
from records.models import Syslog

TITLES = ["登录页面在安卓手机上白屏", "會員中心打不开", "ＡＰＩ 超时", '100% "NEAR" a_b']


def test_tickets_are_found_as_people_type(manager, settle):
    for title in TITLES:
        manager.data("create_ticket", title=title)
    manager.data("update_ticket", ticket=2, note="只在夜间模式", add_labels=["回归"])
    settle()
    for keyword, wanted in {
        "登录 白屏": [1], "白屏　登錄": [1], "白": [1], "登屏": [], "会员中心": [2],
        "夜间 回归": [2],
        "api": [3], "p": [3], "3": [3], "＃３": [3], "3 超时": [3], "%": [4], '"near"': [4],
        "a_b": [4], "a%b": [], "* OR": [],
    }.items():  # fmt: skip
        assert manager.listed("id", "query_tickets", keyword=keyword) == wanted, keyword


def test_an_edit_and_its_undo_show_at_once(manager, settle):
    def found(keyword):
        settle()
        return manager.listed("id", "query_tickets", keyword=keyword)

    manager.data("create_ticket", title="旧标题")
    index_text()
    manager.data("update_ticket", ticket=1, title="新名字")
    assert (found("旧标题"), found("新名字")) == ([], [1])
    manager.data("revert_operation")
    assert (found("旧标题"), found("新名字")) == ([1], [])


def test_logs_and_the_audit_show_only_what_the_reader_may_see(manager, api, visit, settle):
    manager.data("submit_syslog", content="會員中心联调完成")
    manager.data("create_ticket", title="會員中心白屏")
    api("小草莓", level=1).data("submit_syslog", content="会员中心的练习")
    settle()
    boss, learner = visit("冰朔"), visit("小草莓")
    assert "共 1 条" in boss.read("/logs", keyword="会员 中心")
    assert "共 2 条" in learner.read("/logs", keyword="会员 中心")
    assert "共 1 条" in boss.read("/audit", keyword="会员 白屏")
    assert "共 2 条" in boss.read("/audit", keyword="submit_syslog")
    assert "没有符合条件" in learner.read("/audit", keyword="会员 白屏")
    assert "會員中心白屏" in boss.read("/admin/audit/entry/", q="会员 tcs-0002")


def test_the_index_finds_exactly_what_reading_every_row_would(team):
    dice, letters = random.Random(1), "登录錄白aAａb1 \n\"'*-_%\\😀"

    def words(most):
        return "".join(dice.choices(letters, k=dice.randint(1, most)))

    logs = Syslog.objects.bulk_create(Syslog(content=words(30)) for _ in range(250))
    index_text()
    assert IndexMark.objects.get(pk="records.syslog").row == logs[-1].pk
    for keyword in (words(4) for _ in range(200)):
        wanted = [
            log.pk
            for log in logs[::-1]
            if all(w in fold(log.content) for w in fold(keyword).split())
        ]
        assert [log.pk for log in Syslog.objects.filter(matching(Syslog, keyword))] == wanted
        some = Syslog.objects.filter(pk__lt=logs[60].pk)
        newest = [log.pk for log in newest_matching(some, keyword, 3)[:3]]
        assert newest == [key for key in wanted if key < logs[60].pk][:3]


def test_rows_that_were_never_indexed_are_before_serving(team, visit, monkeypatch):
    monkeypatch.setattr(indexing, "FAR_BEHIND", 100)
    logs = Syslog.objects.bulk_create(Syslog(content=f"旧日志 {n}") for n in range(600))
    indexing.build_if_far_behind()
    assert IndexMark.objects.get(pk="records.syslog").row == logs[-1].pk
    last_page = visit("冰朔").read("/logs", keyword="旧日志", page=24)
    assert "共 600 条" in last_page and re.search("旧日志 0 ", last_page)


def test_an_excerpt_shows_the_word_however_far_in():
    assert "會員" in excerpt("…" * 900 + "會員" + "后" * 900, "会员")
