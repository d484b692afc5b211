"""Finding the open pages that a lost hint has left behind, in two queries however many are open.

A hint is lost when Redis is away, or when its sender dies just after the commit.
"""

from django.contrib.sessions.models import Session
from django.db.models import Sum
from django.utils import timezone

from accounts.models import Developer
from conversations.models import Conversation
from intents.doors.chat.screen import Screen


class WatchedScreen(Screen):
    """Remembers what the page was last shown around its messages."""

    standing: tuple[object, ...] = ()
    unread = 0

    def catch_up(self) -> str:
        self._note_unread()
        return super().catch_up()

    def refresh(self) -> str:
        self._note_unread()
        html = super().refresh()
        self.standing = self.developer.standing
        return html

    def _note_unread(self) -> None:
        self.unread = self.developer.conversations.aggregate(all=Sum("unread"))["all"]

    @property
    def shown(self) -> tuple[object, ...]:
        return (self.clock, *self.standing, self.unread)


def left_behind(screens: list[WatchedScreen]) -> set[WatchedScreen]:
    sessions = Session.objects.filter(
        pk__in={screen.session_key for screen in screens}, expire_date__gt=timezone.now()
    )
    signed_in = set(sessions.values_list("pk", flat=True))
    rows = (
        Conversation.objects.filter(pk__in={screen.conversation.pk for screen in screens})
        .values_list("pk", "clock", *(f"owner__{name}" for name in Developer.STANDING))
        .annotate(Sum("owner__conversations__unread"))
    )
    facts = {row[0]: row[1:] for row in rows}
    return {
        screen
        for screen in screens
        if screen.session_key not in signed_in or screen.shown != facts.get(screen.conversation.pk)
    }
