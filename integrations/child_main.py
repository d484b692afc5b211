"""The other end of `integrations.child`: answers calls until its parent lets go of it."""

import gc
import os
import pickle
import resource
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any

from django.apps import AppConfig, apps
from django.conf import settings


def serve(pipe: Connection) -> None:
    while True:
        values, work, mib = pipe.recv()
        _adopt(values)
        ceiling = resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(resource.RLIMIT_DATA, (mib << 20, ceiling))
        try:
            function, arguments = pickle.loads(work)
            pipe.send((False, function(*arguments)))
        except Exception as error:
            resource.setrlimit(resource.RLIMIT_DATA, (ceiling, ceiling))
            error.add_note(f"In the child process:\n{traceback.format_exc()}")
            pipe.send((True, error))


def _adopt(values: dict[str, Any]) -> None:
    if settings.configured:
        for name, value in values.items():
            setattr(settings, name, value)
        return
    gc.disable()  # starting makes no garbage
    settings.configure(**values)
    # The models, without what each app's own `ready` loads: that is most of the product.
    apps.populate([AppConfig(name, import_module(name)) for name in settings.INSTALLED_APPS])
    gc.freeze()
    gc.enable()


if __name__ == "__main__":
    os.nice(5)  # behind the server, but not so far that a busy one makes it run out of time
    with suppress(EOFError, ConnectionError):
        serve(Connection(sys.stdin.fileno()))
