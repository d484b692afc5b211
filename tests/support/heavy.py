"""Work for a child process, which has to be able to import it."""

import os

from accounts.errors import Limited
from accounts.models import Developer


def fill(mib):
    return len(b"x" * (mib << 20))


def refuse():
    raise Limited("太快了。", retry_after=7)


def count_people():
    return Developer.objects.count()


def die(really):
    return os._exit(1) if really else "alive"
