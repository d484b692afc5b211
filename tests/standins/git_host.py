"""A git host: dulwich's smart HTTP server, behind a password."""

import base64
import threading
from contextlib import contextmanager
from wsgiref.simple_server import make_server

from dulwich.repo import Repo
from dulwich.server import DictBackend
from dulwich.web import WSGIRequestHandlerLogger, WSGIServerLogger, make_wsgi_chain

PASSWORD = "s3cret@of/the-host"


@contextmanager
def git_host(folder):
    """Serves the folder as /site.git, and gives the host and port."""
    wanted = "Basic " + base64.b64encode(f"deploy:{PASSWORD}".encode()).decode()

    def application(environ, start_response):
        if environ.get("HTTP_AUTHORIZATION") != wanted:
            start_response("401 Unauthorized", [("WWW-Authenticate", 'Basic realm="git"')])
            return [b""]
        return make_wsgi_chain(DictBackend({"/site.git": Repo(folder)}))(environ, start_response)

    server = make_server("127.0.0.1", 0, application, WSGIServerLogger, WSGIRequestHandlerLogger)
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    try:
        yield f"127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()
