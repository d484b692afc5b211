"""What the chat page shows around the messages. The page and the socket both render from this."""

from typing import Any

from accounts.models import Developer
from intents.registry import OPERATIONS
from onboarding import tour

LISTED_CONVERSATIONS = 30

# In this order; each is offered only to those who may do it.
SUGGESTIONS = {
    "query_my_status": "我的进度",
    "create_ticket": "建个工单",
    "query_tickets": "没关的工单",
    "deploy_to_preview": "部署到预览站",
    "query_recent_syslogs": "最近的日志",
    "query_developers": "团队情况",
    "help": "你能做什么",
}


def conversation_list(developer: Developer, page: int = 1) -> dict[str, Any]:
    start = (page - 1) * LISTED_CONVERSATIONS
    newest = developer.conversations.order_by("-is_inbox", "-updated_at").defer("memory")
    listed = list(newest[start : start + LISTED_CONVERSATIONS + 1])
    return {
        "conversations": listed[:LISTED_CONVERSATIONS],
        "next_page": page + 1 if len(listed) > LISTED_CONVERSATIONS else None,
    }


def suggestions(developer: Developer) -> list[str]:
    if developer.current_round:
        return tour.examples(developer, developer.current_round)
    return [
        sentence
        for name, sentence in SUGGESTIONS.items()
        if name in OPERATIONS and OPERATIONS[name].is_open_to(developer)
    ]
