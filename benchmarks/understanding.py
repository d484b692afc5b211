"""How fast understanding is: start-up, a sentence, and how the time grows with a message's length.

Run from the project's root: python -m benchmarks.understanding
"""

import os
import time
from functools import partial
from statistics import median, quantiles

import django

LIMIT = 20_000  # characters in a message
LONG_MESSAGES = {
    "prose": ("", "他推开门，雨还在下，远处的灯一盏一盏灭了。"),
    "a log entry": ("写日志：", "今天修了登录页，然后部署到预览站，明天继续。"),
    "orders": ("", "把12号工单关了，然后"),
    "connectives": ("建工单 ", "然后帮我再"),
    "courtesies": ("建工单，标题是白屏", "，谢谢"),
    "new lines": ("建个工单，", "\n建"),
    "labels": ("建工单 ", "标题，"),
    "quotes": ("", "“「《"),
    "Latin words": ("", "frontent settigns "),
    "one word": ("", "a"),
    "digits": ("", "1"),
}


def seconds(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def main():
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    started = time.process_time()
    import understanding.marking  # noqa: F401
    from tests.understanding.reading import understood as read
    from understanding.training import days, examples

    imported = time.process_time()
    read("把12号工单关了")
    print(
        f"import {imported - started:.2f} s, first sentence {time.process_time() - imported:.2f} s"
    )

    turns = examples.examples_of(map(days.read_day, sorted(days.FOLDER.glob("[a-z]-*.txt"))))
    times = [1000 * seconds(partial(read, example.text)) for example in turns[::20]]
    slowest = quantiles(times, n=100)[-1]
    print(f"a sentence: median {median(times):.2f} ms, 99th percentile {slowest:.2f} ms")

    print(f"{'message':<14}{'at the limit':>14}{'times a tenth of it':>22}")
    for name, (opening, piece) in LONG_MESSAGES.items():
        text = (opening + piece * LIMIT)[:LIMIT]
        short, long = (
            min(seconds(partial(read, text[:size])) for _ in range(3))
            for size in (LIMIT // 10, LIMIT)
        )
        print(f"{name:<14}{long:>12.2f} s{long / short:>22.1f}")


if __name__ == "__main__":
    main()
