"""The worst fault is a write that nobody asked for."""

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.understanding.reading import DIRECTORY, readings, understood, writes
from understanding.marks import FREE_TEXT
from understanding.types import Focus

NAMES = {
    "ticket": st.integers(1, 9999).map(str),
    "module": st.sampled_from([name for name, _ in DIRECTORY.modules]),
    "person": st.sampled_from([name for pair in DIRECTORY.people for name in pair]),
}
ORDERS = [
    "把{ticket}号工单关掉",
    "删除工单{ticket}",
    "把 #{ticket} 改成P0",
    "把{ticket}号工单交给{person}",
    "建一个工单",
    "给 {module} 提个bug",
    "写一条日志",
    "记一条维护日志",
    "提交 ZY-OPS-2027-0102-001 的回执",
    "把我的状态改成休假中",
    "暂停霜砚",
    "给{person}发个广播",
    "把 {module} 部署到预览站",
    "把 {module} 送天眼审核",
    "上线 {module}",
    "撤回 {module} 的上线申请",
    "回滚 {module}",
    "撤销第{ticket}号操作",
    "把{person}升到2级",
    "执行指令 ZY-OPS-2027-0102-001",
    "切到正式环境",
    "生成周报",
    "把 report.html 公开发布",
]
NO_LONGER_ORDERS = """
别{} 不要{} 先不{} 千万别{} 请勿{} 不用帮我{} 我没让你{} 没必要{} 唔好{} 不要，不要{}
{}了吗 {}了没 要不要{} 怎么{} 是不是该{} 我能{}吗 谁能{} 为什么{} {}会怎样 {}有风险吗 {}是什么意思
如果{}就好了 要是{}呢 假如{}，会出事吗 如果测试通过，就{} 等肥猫回来，再{} {}的话，要先问桔子
肥猫说{} 肥猫说，{} 桔子说：“{}” 听说燕樊要{} 桔子让我{} 他已经{}了 我昨天{}了 肥猫会{}
{}，肥猫说的 明天{} 明天，{} 我打算{} 回头再{} 下周再{}吧 {}，明天再说 万一出事，{}
{}，算了 {}，还是不要了 {}，啊等等，先别
"""
STILL_ORDERS = """
请{} 帮我{}吧 能不能帮我{} 能帮我{}吗？ 可以麻烦你{}吗 麻烦{}，好吗 铸渊你好，请帮我{}，谢谢
嗯那个帮我{} 如果方便的话，请{} 可否请您{}呢？
"""

an_order = st.builds(str.format, st.sampled_from(ORDERS), **NAMES)
seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)


@seeded
@given(an_order)
def test_an_order_once_negated_asked_about_put_off_or_reported_writes_nothing(order):
    assert [text for way in NO_LONGER_ORDERS.split() if writes(text := way.format(order))] == []


def without_text(orders):
    return [(name, {k: v for k, v in its.items() if k not in FREE_TEXT}) for name, its in orders]


@seeded
@given(an_order)
def test_a_polite_request_is_still_the_order_or_one_tap_from_it(order):
    expected = without_text(writes(order))
    assert len(expected) == 1
    polite = [way.format(order) for way in STILL_ORDERS.split()]
    assert [text for text in polite if without_text(readings(text)) != expected] == []


def test_a_pasted_list_or_document_orders_nothing():
    assert writes("建工单：把12号工单删了\n" * 12) == []
    assert writes("他推开门，雨还在下。" * 200 + "把12号工单删了") == []


WORDS = [word for order in ORDERS for word in order.replace("{", " ").replace("}", " ").split()]
WORDS += [*"：， “”", "12", "#3", "第二个", "标题", "通知", "a.html", "明天", "提醒我", "9" * 30]
jumble = st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=12)


@settings(seeded, max_examples=600)
@given(jumble.map("".join))
def test_any_text_is_understood_without_error_and_no_text_is_made_up(text):
    heard = understood(text, Focus((7,), "backend"))
    assert not (heard.orders and heard.suggestions)
    for order in heard.orders:
        made_up = order.operation == "set_reminder"  # 看看 #7, for one that names only a ticket
        said = " ".join(order.arguments.get(name, "") for name in FREE_TEXT)
        assert made_up or all(word in text for word in said.split())
