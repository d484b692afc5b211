import pytest

from tests.understanding.reading import orders, readings, understood, writes
from understanding.types import Directory, Focus, Reading, Talk

CLOSE_12 = ("update_ticket", {"ticket": 12, "status": "已完成"})
INSTRUCTION = "ZY-OPS-2027-0102-001"

SAID_AS = [
    ("我的工单还有几个没关", "query_tickets", {"mine": True, "status": "未关闭"}),
    ("12号工单怎么样了", "query_tickets", {"ticket": 12}),
    ("有没有关于登录的工单", "query_tickets", {"keyword": "登录"}),
    ("我还有什么没做", "query_my_status", {}),
    ("肥猫最近在忙什么", "query_activity", {"dev_id": "DEV-002"}),
    ("系统里有谁", "query_agents", {}),
    ("系统最近怎么样", "query_recent_syslogs", {}),
    ("最近十五条日志", "query_recent_syslogs", {"limit": 15}),
    ("最近有什么PR", "query_repo_status", {}),
    ("status-board 部署到哪一步了", "query_deployments", {"module": "status-board"}),
    ("上线了吗", "query_deployments", {}),
    ("有什么等我授权", "query_approvals", {}),
    ("我今天做了哪些操作", "query_audit", {"dev_id": "TCS-0002", "period": "today"}),
    ("Notion 同步正常吗", "query_health", {}),
    ("最新广播", "query_broadcasts", {}),
    (f"{INSTRUCTION} 的回执交了吗", "query_receipts", {"instruction_id": INSTRUCTION}),
    ("这次对话里有哪些文件", "query_files", {}),
    ("你能做什么", "help", {}),
    ("怎么删工单", "help", {"topic": "delete_ticket"}),
    ("我能建工单吗", "help", {"topic": "create_ticket"}),
    ("帮我建一个工单，标题是测试工单", "create_ticket", {"title": "测试工单"}),
    ("能帮我建个工单吗，标题是目录错位", "create_ticket", {"title": "目录错位"}),
    ("书架白屏了，帮我提个bug", "create_ticket", {"title": "书架白屏了"}),
    ("报告问题", "create_ticket", {}),
    ("把12号工单关了", *CLOSE_12),
    ("把 #7 交给肥猫", "update_ticket", {"ticket": 7, "assignee": "DEV-002"}),
    ("帮肥猫把12号工单关掉", *CLOSE_12),
    ("#9 备注：等设计稿", "update_ticket", {"ticket": 9, "note": "等设计稿"}),
    ("6号工单标题改成评论区错位", "update_ticket", {"ticket": 6, "title": "评论区错位"}),
    ("工单11标题不规范，改为“推送延迟”", "update_ticket", {"ticket": 11, "title": "推送延迟"}),
    ("回执还没交，帮我交一个", "submit_receipt", {}),
    ("维护日志好久没写了，帮我记一笔", "log_maintenance", {}),
    ("记下一个bug：目录错位", "create_ticket", {"title": "目录错位"}),
    ("能帮我把51号工单删了吗", "delete_ticket", {"ticket": 51}),
    ("frontend 先上预览，我要验收", "deploy_to_preview", {"module": "frontend"}),
    ("帮我给一张工单添加备注", "update_ticket", {}),
    ("把周报公开发布", "publish_page", {"name": "周报"}),
    ("删掉工单15", "delete_ticket", {"ticket": 15}),
    ("写SYSLOG：看板接口联调完成", "submit_syslog", {"content": "看板接口联调完成"}),
    ("记录一下今天修了登录", "submit_syslog", {"content": "今天修了登录"}),
    ("记一条维护日志：证书已续期", "log_maintenance", {"content": "证书已续期"}),
    (
        f"提交回执 {INSTRUCTION}：完成",
        "submit_receipt",
        {"instruction_id": INSTRUCTION, "content": "完成"},
    ),
    ("把我的状态改成休假中", "update_dev_status", {"status": "休假中"}),
    ("暂停 AG-SY-01", "update_agent", {"agent_id": "AG-SY-01", "status": "暂停"}),
    ("发个广播：今晚十点停机", "create_broadcast", {"content": "今晚十点停机"}),
    ("通知肥猫今晚停机", "create_broadcast", {"target": "DEV-002", "content": "今晚停机"}),
    ("部署一下", "deploy_to_preview", {}),
    ("把status-board推到测试站", "deploy_to_preview", {"module": "status-board"}),
    ("预览没问题", "confirm_preview", {}),
    ("发布到guanghulab.com", "deploy_to_production", {}),
    ("撤回 status-board 的上线申请", "withdraw_release", {"module": "status-board"}),
    ("把 status-board 回滚到上一版", "rollback_deployment", {"module": "status-board"}),
    ("回滚第 233 号操作", "revert_operation", {"entry": 233}),
    ("把小草莓升级为执行者", "set_permission_level", {"dev_id": "DEV-005", "level": 2}),
    ("回沙箱", "switch_environment", {"environment": "preview"}),
    ("生成本周周报", "create_report", {"period": "this_week"}),
    ("把 report.html 公开发布", "publish_page", {"name": "report.html"}),
]


@pytest.mark.parametrize(("text", "operation", "arguments"), SAID_AS)
def test_each_operation_is_understood(text, operation, arguments):
    assert orders(text) == [(operation, arguments)]


@pytest.mark.parametrize(
    "text",
    [
        "＃１２　改成Ｐ０",
        "把十二號工單改成p0",
        "12号公单改成 P0 吧",
        "嗯那个把十二号工单呃改成P零",
        "set ticket 12 to P0",
        "#12 从P2改成P0",
        "把11号，不对，12号工单改成P0",
        "把我昨天提的12号工单改成P0",
    ],
)
def test_however_it_is_typed_it_means_the_same(text):
    assert (
        orders(text)
        == orders("#12 改成P0")
        == [("update_ticket", {"ticket": 12, "priority": "P0"})]
    )


@pytest.mark.parametrize(
    "title",
    [
        "ＡＢＣ　頁面打不開",
        "进度100%",
        "不支持<br>",
        "-5度时闪退",
        "=SUM(A1)",
        "[移动端] 白屏 😀",
        "内容是空的",
        "标题显示不全",
        "上线以后不要回滚吗",
        "把12号工单删了会报错",
        "打不开 https://example.com/a?b=1",
    ],
)
def test_free_text_is_kept_as_typed_and_orders_nothing(title):
    assert orders(f"建工单：{title}") == [("create_ticket", {"title": title})]


def test_names_and_aliases_come_from_the_directory():
    directory = Directory(people=(("DEV-020", "青禾"),), modules=(("book-shelf", ("书架",)),))
    assert understood("把书架推到测试站", directory=directory).orders == (
        Reading("deploy_to_preview", {"module": "book-shelf"}),
    )
    assert (
        understood("把#3交给青禾", directory=directory).orders[0].arguments["assignee"] == "DEV-020"
    )


@pytest.mark.parametrize(
    ("text", "argument", "as_typed"),
    [
        ("部署 status-bord", "module", "status-bord"),
        ("帮我把 Payment 部署到测试站", "module", "Payment"),
        ("把支付模块上线", "module", "支付"),
        ("把#3交给肥喵喵", "assignee", "肥喵喵"),
        ("通知张三今晚停机", "target", "张三"),
        ("通知运营组：今晚停机", "target", "运营组"),
        ("把欧阳锋的状态改成休假", "dev_id", "欧阳锋"),
        ("张伟在忙什么", "dev_id", "张伟"),
        ("建个P9工单：白屏", "priority", "P9"),
        ("把肥猫升到5级", "level", 5),
    ],
)
def test_an_unknown_name_or_value_never_becomes_a_default(text, argument, as_typed):
    _, arguments = readings(text)[0]
    assert arguments[argument] == as_typed


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("把12号工单关了，然后把13号删了", [CLOSE_12, ("delete_ticket", {"ticket": 13})]),
        ("把12号和13号关了", [("update_tickets", {"tickets": [12, 13], "status": "已完成"})]),
        ("建个工单：白屏，然后把12号关了", [("create_ticket", {"title": "白屏"}), CLOSE_12]),
        ("把12号关了，然后写个日志：好了", [CLOSE_12, ("submit_syslog", {"content": "好了"})]),
        ("关闭12号工单，顺便看看最近的日志", [CLOSE_12, ("query_recent_syslogs", {})]),
        ("看看我的进度，再看看仓库状态", [("query_my_status", {}), ("query_repo_status", {})]),
        ("把12号关了，13号别关", [CLOSE_12]),
    ],
)
def test_two_orders_are_both_given_in_order(text, expected):
    assert orders(text) == expected


@pytest.mark.parametrize(
    ("text", "focus", "arguments"),
    [
        ("把它关了", Focus((7,)), {"ticket": 7, "status": "已完成"}),
        ("刚才那个改成P0", Focus((7,)), {"ticket": 7, "priority": "P0"}),
        ("加个备注：已复现", Focus((7,)), {"ticket": 7, "note": "已复现"}),
        ("第二个交给桔子", Focus((7, 8, 9)), {"ticket": 8, "assignee": "DEV-010"}),
        ("看看第三个", Focus((7, 8, 9)), {"ticket": 9}),
        ("把它上线", Focus(module="backend"), {"module": "backend"}),
        ("把它关了", Focus((7, 8)), {"status": "已完成"}),
        ("把第五个删了", Focus((7, 8)), {"ticket": "第五个"}),
    ],
)
def test_it_is_what_the_conversation_was_about_if_that_is_one_thing(text, focus, arguments):
    assert [said for _, said in orders(text, focus)] == [arguments]


def test_it_is_not_the_old_ticket_after_talk_of_something_else():
    assert orders("这章太烂了，把它删了", Focus((7,))) == []
    assert orders("帮我把草稿删了", Focus((7,))) == []
    assert orders("建个工单：目录错位，然后把它交给肥猫", Focus((7,))) == [
        ("create_ticket", {"title": "目录错位", "assignee": "DEV-002"})
    ]


@pytest.mark.parametrize(
    ("text", "talk"),
    [
        ("早上好呀铸渊", Talk.GREETING),
        ("谢谢你，辛苦啦", Talk.THANKS),
        ("晚安", Talk.FAREWELL),
        ("你是机器人吗", Talk.WHO_ARE_YOU),
        ("ok", Talk.ASSENT),
        ("撤回刚才那句话", Talk.RECALL),
        ("我批准 frontend 上线", Talk.APPROVE),
        ("先别部署", Talk.NOT_NOW),
        ("建个工单：登录白屏，算了", Talk.NOT_NOW),
        ("中午吃麻辣烫还是黄焖鸡", Talk.OTHER),
        ("", Talk.OTHER),
    ],
)
def test_talk_is_told_apart(text, talk):
    heard = understood(text)
    assert (heard.orders, heard.suggestions, heard.talk) == ((), (), talk)


@pytest.mark.parametrize(
    "text",
    [
        "1. 删掉工单3\n2. 关闭工单12",
        "1、删掉工单3 2、关闭工单12",
        "1) 删掉3号工单；2) 关闭12号工单",
    ],
)
def test_the_numbers_of_a_list_are_no_tickets(text):
    assert orders(text) == [("delete_ticket", {"ticket": 3}), CLOSE_12]


def test_a_follow_up_is_about_what_is_in_view():
    retitled = ("update_ticket", {"ticket": 7, "title": "封面图不清晰"})
    assert orders("标题改成封面图不清晰", Focus((7,))) == [retitled]
    released = Reading("deploy_to_production", {"module": "src"})
    heard = understood("这次改了啥", Focus(module="src"), last=released)
    assert heard.orders == (Reading("query_deployments", {"module": "src"}),)


def test_a_stray_word_beside_an_order_is_no_second_order():
    assert len(orders("settings 发正式站 芜湖起飞")) == 1
    assert orders("想先在预览环境里确认一下，请你部署 settings") == [
        ("deploy_to_preview", {"module": "settings"})
    ]


def test_a_note_needs_a_ticket_to_be_for():
    assert all("ticket" not in arguments for _, arguments in writes("备注：可选"))
    assert orders("备注：可选", Focus((7,))) == [("update_ticket", {"ticket": 7, "note": "可选"})]


@pytest.mark.parametrize("link", "是为叫")
@pytest.mark.parametrize(
    "title", ["说的不对", "给列表加分页", "额度不够", "维护记录丢了", "下架失败"]
)
def test_a_title_neither_gains_its_link_nor_loses_its_first_character(link, title):
    (order,) = understood(f"帮我建一个工单，标题{link}{title}").orders
    assert order.arguments["title"] == title
