"""Nothing asks the database more often because there is more in it, nor a turn unnoticed."""

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from accounts.people import add_developer
from audit.models import Door
from audit.origin import the_system
from audit.transactions import is_writing
from intents.dialogue.turn import Said, take_turn
from intents.registry import OPERATIONS
from records.agents import add_agent
from tests.intents.expectations import ORDER, READS

PAGES = ["/tickets", "/tickets/1", "/logs", "/logs/maintenance", "/logs/receipts"]
PAGES += ["/logs/broadcasts", "/audit", "/account", "/chat/list/1", "/api/tools"]


def test_query_counts_do_not_grow_with_the_data(team, settings):
    settings.WRITES_PER_MINUTE = 1000
    client = Client(headers={"Host": "localhost"})
    client.force_login(team("冰朔"))

    def post(path, **body):
        return client.post(path, body, "application/json")

    def run(operation, **arguments):
        answer = post(f"/api/operations/{operation}", **arguments).json()
        if token := answer.get("confirmToken"):
            return run(operation, **arguments, confirmToken=token)
        assert answer["success"], answer
        return answer["data"]

    conversation = post("/api/chat", text="我的进度").json()["conversationId"]

    def say(text):
        assert post("/api/chat", text=text, conversationId=conversation).json()["success"]

    def grow(n):
        add_developer(the_system(), f"NEW-{n}", f"新人{n}").modules.create(name=f"module-{n}")
        add_agent(the_system(), f"AG-NEW-{n}", f"助手{n}", "")
        ticket = run("create_ticket", title="Bug", module=f"module-{n}")["id"]
        run("update_ticket", ticket=ticket, assignee=f"NEW-{n}")
        run("update_ticket", ticket=1, note="又看了一遍")
        run("submit_receipt", instruction_id=ORDER, content="完成")
        run("create_broadcast", content="停机", target=f"NEW-{n}")
        run("log_maintenance", content="续期")
        say("写SYSLOG：一条")
        say("帮我建一个工单，标题是测试工单")
        post("/api/chat", text="查一下Bug")
        client.post("/account/tokens", {"label": "脚本"})

    def count(work, *arguments, **options):
        with CaptureQueriesContext(connection) as queries:
            answer = work(*arguments, **options)
        assert getattr(answer, "status_code", 200) == 200, arguments
        return len(queries)

    def counts():
        reads = {row.operation for row in READS} & set(OPERATIONS)
        return {
            **{path: count(client.get, path) for path in [*PAGES, f"/chat/{conversation}"]},
            **{name: count(post, f"/api/operations/{name}") for name in reads},
            "a write": count(run, "create_ticket", title="Bug", module="module-1"),
            "a turn": count(say, "帮我建一个工单，标题是测试工单"),
        }

    grow(1)
    few = counts()
    for n in range(2, 7):
        grow(n)
    many = counts()
    assert many == few


def test_the_queries_of_a_turn_that_files_a_ticket(team):
    speaker = team("冰朔")
    conversation = speaker.conversations.create().pk
    under_lock = []

    def note(execute, *query):
        under_lock.append(is_writing())
        return execute(*query)

    said = Said(speaker, conversation, Door.CHAT, "帮我建一个工单，标题是测试工单", sender_id="1")
    with connection.execute_wrapper(note):
        assert take_turn(said).replies[0].status == "done"
    # One of those outside begins the transaction, or on PostgreSQL takes the lock.
    assert (under_lock.count(False), under_lock.count(True)) == (6, 15)
