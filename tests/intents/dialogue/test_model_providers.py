"""Where providers differ from OpenAI and from each other."""

import json

import pytest

from integrations.checkup import findings_of
from intents import doctor
from tests.standins.llm import Reply, call, calling
from tests.standins.server import Fault

CHAT = "风把窗帘吹起来"
UNPAID = {"error": {"code": "Arrearage", "message": "Access denied"}}


def finding():
    (only,) = findings_of(doctor.model)
    return only


@pytest.mark.parametrize("streamed", [True, False])
@pytest.mark.parametrize("like", ["gemini", "ollama"])
def test_whole_calls_stay_apart_and_go_back_as_they_came(boss, model, like, streamed):
    calls = [call("query_tickets", keyword="封面"), call("query_agents")]
    model.will(Reply(calls=calls, like=like, streamed=streamed), "封面那个还在等人接。")
    answer = boss.say(CHAT)
    assert [each["operation"] for each in answer["operations"]] == ["query_tickets", "query_agents"]
    assert answer["reply"].endswith("封面那个还在等人接。")


def test_a_model_that_thinks_takes_a_follow_up(boss, model):
    model.will(Reply("像是要下雨。", reasoning="在闲聊"), Reply("那就关窗吧。", reasoning="还在聊"))
    boss.say(CHAT)
    assert boss.say("雨点打进屋里")["reply"] == "那就关窗吧。"


def test_doctor_tries_a_second_round(database, model):
    model.will(Reply(calls=[call("query_agents")], reasoning="查一下", like="gemini"), "没有。")
    assert finding().state == "fine"
    assert model.requests[1].json["messages"][1]["reasoning_content"] == "查一下"

    model.thinks = False
    model.will(calling("query_agents"))
    assert "拿到结果以后没能接着回答" in finding().sentence


@pytest.mark.parametrize(
    "fault",
    [
        Fault(400, UNPAID),
        Fault(400, [UNPAID]),
        Fault(200, UNPAID),
        Fault(
            200, f"data: {json.dumps(UNPAID)}\n\n".encode(), {"Content-Type": "text/event-stream"}
        ),
    ],
)
def test_the_provider_s_own_code_is_shown(database, model, fault):
    model.fail(fault)
    assert "（Arrearage：Access denied）" in finding().sentence


def test_the_key_is_not_shown_with_it(database, model, settings):
    settings.LLM_API_KEY = "akeyofnoknownshape"
    sentence = finding().sentence
    assert "Incorrect API key" in sentence
    assert "noknownshape" not in sentence
