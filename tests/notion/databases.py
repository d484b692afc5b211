"""A ticket table as a team might have made it themselves."""

from tests.standins.notion import select, status

TITLE, TEXT = {"title": {}}, {"rich_text": {}}


def their_tickets(notion):
    return notion.add_database(
        "工单簿",
        {
            "标题": TITLE,
            "详情": TEXT,
            "复现步骤": TEXT,
            "紧急程度": select("🔴 P0 紧急", "高", "Medium", "低", "再议"),
            "所属模块": select("Status-Board", type="multi_select"),
            "提交者": TEXT,
            "处理人": {"people": {}},
            "状态": status(["未开始"], ["测试中", "🔄 进行中"], ["已取消", "✅ 已完成"]),
            "截止": {"date": {}},
        },
    )
