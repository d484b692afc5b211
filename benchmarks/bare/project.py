"""`daphne benchmarks.bare.project:application`, with BARE=page, socket or rest."""

import os

import dj_database_url
from django.conf import settings
from django.core.asgi import get_asgi_application
from django.http import HttpResponse
from django.urls import path

DOOR = os.environ["BARE"]
DATABASE = os.environ["BARE_DATABASE"]  # a SQLite file, or a URL

settings.configure(
    SECRET_KEY="benchmark",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    # What `django-admin startproject` installs.
    INSTALLED_APPS=[
        *(f"django.contrib.{app}" for app in ("admin", "auth", "contenttypes", "sessions")),
        *(f"django.contrib.{app}" for app in ("messages", "staticfiles")),
        *(["rest_framework.authtoken"] if DOOR == "rest" else []),
        "benchmarks.bare",
    ],
    DATABASES={
        "default": dj_database_url.parse(DATABASE, conn_max_age=None)
        if "://" in DATABASE
        else {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATABASE,
            # Kept where that is safe: under ASGI each HTTP request's thread would leak its own.
            "CONN_MAX_AGE": None if DOOR == "socket" else 0,
            "OPTIONS": {
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
                "transaction_mode": "IMMEDIATE",
            },
        }
    },
)
application = get_asgi_application()
urlpatterns = [path("healthz", lambda request: HttpResponse("ok"))]

if DOOR != "page":
    from benchmarks.bare import doors

    application, routes = doors.opened(DOOR, application)
    urlpatterns += routes
