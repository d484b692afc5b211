"""Telling a person something."""

from accounts.models import Developer
from audit.transactions import exclusive
from conversations import outgoing
from conversations.inbox import inbox_of
from conversations.messages import Card, post
from conversations.messengers import sending
from conversations.models import Message


@exclusive()
def tell(
    developer: Developer, text: str, card: Card | None = None, *, link: str = "", detail: str = ""
) -> Message:
    """In the chat at once, and soon at each address and messenger that the person has set.

    Cards do not travel, so there `detail` follows the text, and then a link to the page at `link`.
    """
    inbox = inbox_of(developer)
    tell_outside(developer, f"{text}\n{detail}".strip(), link or inbox.get_absolute_url())
    return post(inbox, text, card)


def tell_managers(text: str, card: Card | None = None, *, link: str = "") -> None:
    for manager in Developer.objects.managers():
        tell(manager, text, card, link=link)


def tell_outside(developer: Developer, text: str, link: str) -> None:
    for address in developer.notice_addresses.all():
        outgoing.queue(address, text, link)
    sending.notify(developer, text, link)
