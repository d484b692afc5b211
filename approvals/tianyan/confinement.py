"""What breaks where sites have no host names of their own, and so run in a sandbox."""

import re
from collections.abc import Iterator

from approvals.models import Check, Finding
from approvals.tianyan.lines import LineCounter

WAY_OUT = "请管理者设置 GUANGHU_SITES_DOMAIN，让每个站点有自己的域名"
STORAGE = re.compile(r"localStorage|sessionStorage|document\.cookie")

_NEED_AN_ORIGIN = {
    "浏览器存储，存进去的东西刷新后就没了": STORAGE,
    " IndexedDB，浏览器会拒绝它": re.compile(r"indexedDB\.open"),
    " Worker，浏览器会拒绝它": re.compile(r"new (Shared)?Worker\(|serviceWorker\.register"),
    "不带 crossorigin 的 integrity，浏览器会拒绝加载": re.compile(
        r"<(script|link)\b(?![^<>]*crossorigin)[^<>]*\sintegrity=", re.IGNORECASE
    ),
}


def check_file(path: str, before: str, after: str) -> Iterator[Finding]:
    for what, pattern in _NEED_AN_ORIGIN.items():
        if (found := pattern.search(after)) and not pattern.search(before):
            yield Finding(
                kind=Check.REGRESSION,
                cause=f"confined:{what}",
                path=path,
                line=LineCounter(after).at(found.start()),
                problem=f"站点还没有自己的域名，只能隔离运行，而这里用到了{what}。",
                fix=f"{WAY_OUT}。",
            )
