from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from operator import attrgetter

from approvals.models import Finding


def without_repeats(
    findings: Iterable[Finding],
    key: Callable[[Finding], Hashable] = attrgetter("cause"),
    keep: int = 1,
) -> Iterator[Finding]:
    """The first few with each key. The last of those says how many more there are."""
    groups = defaultdict(list)
    for finding in findings:
        groups[key(finding)].append(finding)
    for group in groups.values():
        if more := group[keep:]:
            group[keep - 1].problem += f"同样的还有 {len(more)} 处，比如 {more[0].path}。"
        yield from group[:keep]
