"""What worked must still work: the commit's CI where there is one, and else the site's links."""

from collections.abc import Iterator
from difflib import get_close_matches
from functools import partial

from accounts.names import quoted
from approvals.backends.interface import Progress, Run
from approvals.models import Check, Finding
from approvals.sites.folder import Folder
from approvals.sites.layout import LIVE_FOLDERS
from approvals.tianyan.confinement import WAY_OUT
from approvals.tianyan.loading import Fault, Loading, Request
from approvals.tianyan.repeats import without_repeats
from approvals.tianyan.secrets import masked

finding = partial(Finding, kind=Check.REGRESSION)

PLACES = 5  # that are listed for one broken address


def check_ci(ci: Run) -> Iterator[Finding]:
    if ci.progress == Progress.ABSENT:
        yield finding(
            problem="这个提交没有跑过任何 CI 检查。",
            fix="给仓库加上 CI 再申请一次，或者请管理者豁免这一项。",
        )
    elif ci.progress != Progress.SUCCEEDED:
        yield finding(
            problem=f"这个提交的 CI 没有通过：{ci.detail}。",
            fix=f"修好 CI 再申请一次。{ci.url}",
        )


def check_loading(live: Loading, proposed: Loading) -> Iterator[Finding]:
    """A fault that the same file has on the live site is no regression."""
    faults = [request for request in proposed.requests if request.fault]
    doubtful = (request for request in faults if not request.is_certain)
    broken = [request for request in faults if request.is_certain]
    if broken:
        known = {(each.source, each.address) for each in live.requests if each.fault}
        broken = [request for request in broken if (request.source, request.address) not in known]
    broken += [
        each for each in doubtful if each.fault == Fault.MISSING and live.own_file(each.address)
    ]

    by_address: dict[str, dict[str, Request]] = {}
    for request in broken:
        cause = request.address if request.fault == Fault.MISSING else str(request.fault)
        by_address.setdefault(cause, {}).setdefault(request.source, request)
    for by_source in by_address.values():
        first = next(iter(by_source.values()))
        problem, fix = _explain(first, live, proposed.folder)
        places = (
            finding(
                cause=str(first.fault),
                path=f"{proposed.folder.root}/{request.source}",
                line=request.reference.line,
                problem=quoted(masked(request.source, request.reference.address, 100)) + problem,
                fix=fix,
            )
            for request in by_source.values()
        )
        yield from without_repeats(places, keep=PLACES if first.fault == Fault.MISSING else 1)
    yield from _emptied(live.folder, proposed)


def _explain(request: Request, live: Loading, folder: Folder) -> tuple[str, str]:
    if request.fault == Fault.ROOTED:
        return (
            "以 / 开头，可是站点还没有自己的域名，不在网址的根上，所以打不开。",
            f"改成相对地址（Vite 里设 base: './'），或者{WAY_OUT}。",
        )
    if request.fault == Fault.NESTED:
        top = request.source.partition("/")[0]
        return (
            f"是从网站的根上找的，可这个文件在 {top}/ 里。",
            f"如果 {top}/ 就是整个网站，请管理者把模块的「输出文件夹」设成它；否则改成相对地址。",
        )
    if request.fault == Fault.UNBUILT:
        return (
            "要打包之后，浏览器才能运行。",
            "把打包的结果提交上来，再请管理者把模块的「输出文件夹」设成它，比如 dist。",
        )
    if live.own_file(request.address):
        return "打不开了，它在正式站上还是好的。", "把文件放回去，或者改正这个地址。"
    address = request.address.removeprefix(f"{LIVE_FOLDERS}{folder.name}/")
    return "指向的文件不存在。", _way_to_mend(address, folder)


def _way_to_mend(address: str, folder: Folder) -> str:
    if f"{folder.root}/{address}" in folder.files:
        return "隐藏文件、密钥文件和 node_modules 不会发布。请把要用的文件复制到别处，或者先打包。"
    parts = address.split("/")
    for cut in range(1, len(parts)):
        if "/".join(parts[cut:]) in folder.site:
            extra = masked("", "/".join(parts[:cut]), 100)
            return f"地址前面多了 {extra}/。去掉它；打包的项目请把 base 设成 /。"
    if nearest := get_close_matches(address[:200], folder.site, n=1, cutoff=0.75):
        return f"是不是想写 {nearest[0]}？大小写也要一样。"
    return "把文件提交上来，或者改正这个地址（大小写也要一样）。"


def _emptied(live: Folder, proposed: Loading) -> Iterator[Finding]:
    for path in proposed.pages:
        if not proposed.folder.site[path].size and path in live.site and live.site[path].size:
            yield finding(
                cause="emptied",
                path=f"{proposed.folder.root}/{path}",
                problem="这个页面变成空白的了。",
                fix="把内容放回去。不再需要的话，连同指向它的链接一起删掉。",
            )
