"""A secret that is pasted into a write reaches nobody else."""

import pytest

from tests.support.state import whole_state

SECRET = "ghp_" + "a1B2" * 9


@pytest.mark.parametrize(
    ("operation", "arguments"),
    [
        ("create_ticket", {"title": f"令牌 {SECRET} 失效", "description": f"密码是{SECRET[4:]}"}),
        ("submit_syslog", {"content": f"换成了 {SECRET}"}),
        ("update_dev_status", {"status": SECRET}),
        ("create_broadcast", {"content": SECRET}),
        ("run_directive", {"instruction_id": "ZY-1", "content": f"1. 把 {SECRET} 交给运维"}),
    ],
)
def test_it_is_masked_and_the_speaker_is_told(manager, operation, arguments):
    answer = manager.confirmed(operation, **arguments)
    assert answer.json()["success"] and "遮住了" in answer.json()["reply"]
    assert "••••••" in answer.text and SECRET[4:] not in answer.text + str(whole_state())


def test_a_report_about_a_token_is_left_as_it_is(manager):
    answer = manager.run("create_ticket", title="登录报 token: expired").json()
    assert answer["data"]["title"] == "登录报 token: expired" and "遮住" not in answer["reply"]
