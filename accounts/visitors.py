"""Where a request comes from."""

from ipaddress import ip_address

from django.conf import settings
from django.http import HttpRequest


def address_of(request: HttpRequest) -> str:
    """Unless the operator has named the proxy's header, the two usual ones have to agree.

    A proxy may write only one of them and pass the other on as the visitor typed it.
    """
    peer: str = request.META.get("REMOTE_ADDR", "")
    if settings.CLIENT_ADDRESS_HEADER or not settings.BEHIND_PROXY or ip_address(peer).is_global:
        return peer
    nearest = request.headers.get("X-Forwarded-For", "").rpartition(",")[2].strip()
    return nearest if nearest and nearest == request.headers.get("X-Real-IP") else peer
