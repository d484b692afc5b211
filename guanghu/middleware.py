from collections.abc import Callable
from urllib.parse import urlsplit

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect

View = Callable[[HttpRequest], HttpResponse]

POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)


def content_security_policy(get_response: View) -> View:
    """Only our own files run. A view that serves users' pages sets a policy of its own."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        framed = getattr(response, "frame_sources", "")  # what a page shows of other origins
        policy = f"{POLICY}; frame-src {framed}" if framed else POLICY
        response.headers.setdefault("Content-Security-Policy", policy)
        return response

    return middleware


def back_to_the_page(get_response: View) -> View:
    """After signing in, go to the page that was open, not to what its form or script asked for."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        is_htmx = "HX-Request" in request.headers
        to_sign_in = response.status_code == 302 and response["Location"].startswith(
            f"{reverse('sign-in')}?next="
        )
        if not to_sign_in or (request.method in ("GET", "HEAD") and not is_htmx):
            return response
        page = urlsplit(request.headers.get("Referer", ""))._replace(scheme="", netloc="")
        response = redirect_to_login(page.geturl() or "/")
        return HttpResponseClientRedirect(response["Location"]) if is_htmx else response

    return middleware
