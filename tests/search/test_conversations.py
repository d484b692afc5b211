import re

from conversations.models import Conversation


def title_of(caller):
    return Conversation.objects.get(pk=caller.conversation).title


def test_a_title_follows_the_weightiest_thing_until_it_is_named(manager, visit):
    titles = []
    for sentence in ["你好", "我的进度", "看广播", "帮我建一个工单，标题是目录错位", "把#1关了"]:
        manager.say(sentence)
        titles.append(title_of(manager))
    assert titles == ["你好", "我的进度", "我的进度", "目录错位", "目录错位"]

    rename = f"/chat/{manager.conversation}/rename"
    assert visit("肥猫").submit(rename, title="别人的").status_code == 404
    assert "不能是空的" in visit("冰朔").submit(rename, title=" \u200b").text
    visit("冰朔").submit(rename, title="  三月\n改版 ")
    manager.say("帮我建一个工单，标题是封面模糊")
    assert title_of(manager) == "三月 改版"
    assert re.search(r"三月 改版 \d\d:\d\d", visit("冰朔").read("/chat/list/1"))


def test_only_my_own_conversations_are_found_and_open_at_the_message(manager, visit, settle):
    manager.say("会员中心的事先不聊 <b>")
    for _ in range(16):
        manager.say("我的进度")
    settle()
    assert "没有符合条件" in visit("肥猫").read("/chat/search", keyword="會員")
    me = visit("冰朔")
    page = me.get("/chat/search", params={"keyword": "會員 不聊"}).text
    assert "&lt;b&gt;" in page
    link = re.findall(r'href="(/chat/[^"]+from=\d+)#m\d+"', page)[-1]
    assert 'id="m1"' in me.get(link).text and 'id="m1"' not in me.get(link.split("?")[0]).text
