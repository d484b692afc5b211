"""Time and memory of importing a sheet as it grows, through the REST door. Needs Linux's /proc.

python -m benchmarks.ticket_import
"""

import io
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

import xlsxwriter

from benchmarks.large_data_build import chance, remarks, title
from tests.support.files import Space, memory_added
from tests.support.installation import Installation

SIZES = (100, 1_000, 10_000)


def sheet(rows):
    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"default_date_format": "yyyy/m/d"}) as book:
        page = book.add_worksheet()
        page.write_row(
            0, 0, ["标题", "描述", "优先级", "状态", "模块", "负责人", "截止日期", "标签"]
        )
        for number in range(1, rows + 1):
            choices = ["高 中 低", "未开始 进行中 已完成", "前端 后端 云盘", "肥猫 页页 桔子"]
            chosen = [chance.choice(each.split()) for each in choices]
            due = date(2027, 1, 1) + timedelta(number % 300)
            page.write_row(number, 0, [f"{title()} {number}", remarks(4), *chosen, due, "线上"])
    return output.getvalue()


def measure(rows, folder):
    """Seconds to the question and from the confirmation, and the MiB that the server gains."""
    site, seconds = Installation(folder), []
    site.start()
    try:
        manager = site.api("TCS-0002")
        with Space(str(manager.base_url).rstrip("/"), manager.headers["Authorization"]) as space:
            space.upload("待办.xlsx", sheet(rows))

        def ask(**more):
            began = time.perf_counter()
            answer = manager.run("import_tickets", file="待办.xlsx", **more).json()
            seconds.append(time.perf_counter() - began)
            return answer

        def work():
            assert ask(confirmToken=ask()["confirmToken"])["data"]["count"] == rows

        added = memory_added([site.process], work)
        assert manager.data("import_tickets", file="待办.xlsx")["existing"] == rows
        return *seconds, added
    finally:
        site.stop()


def main():
    for rows in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            asking, importing, added = measure(rows, Path(folder) / "data")
        times = f"{asking:.1f} s to the question, {importing:.1f} s to import"
        print(f"{rows:6} rows: {times}, +{added:.0f} MiB")


if __name__ == "__main__":
    main()
