"""Peak memory and time of `guanghu notion adopt` as the database grows. Needs Linux's /proc.

python -m benchmarks.notion_import
"""

import re
import subprocess
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

from tests.notion.databases import their_tickets
from tests.standins.notion import TOKEN, Notion
from tests.support.installation import Installation

SIZES = (1_000, 10_000, 30_000)


def measure(rows, folder, notion):
    table = their_tickets(notion)
    for number in range(rows):
        page = table.add(标题=f"工单 {number}", 详情="细节" * 200, 状态="✅ 已完成", 提交者="肥猫")
        created = datetime.fromisoformat("2026-01-01T00:00Z") + timedelta(minutes=number)
        page["created_time"] = created.isoformat()
    installation = Installation(folder)
    installation.environment |= {
        "GUANGHU_NOTION_TOKEN": TOKEN,
        "GUANGHU_NOTION_API_URL": notion.url,
    }
    installation.output("notion", "status")  # migrates, which is no part of the import
    began, peak = time.monotonic(), 0
    words = ("notion", "adopt", "tickets", table.url, "--yes")
    process = installation._launch(subprocess.Popen, *words, stdout=subprocess.PIPE)
    while process.poll() is None:
        # Not getrusage, which would count this process's memory from before the exec.
        if found := re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
            peak = int(found[1]) / 1024
        time.sleep(0.05)
    assert f"导入了 {rows} 行" in process.stdout.read()
    return peak, time.monotonic() - began


def main():
    smallest = None
    for rows in SIZES:
        with tempfile.TemporaryDirectory() as folder, Notion() as notion:
            peak, seconds = measure(rows, Path(folder) / "data", notion)
        smallest = smallest or peak
        print(f"{rows:6} rows: {peak:5.1f} MiB ({peak / smallest:.2f}×), {seconds:.0f} s")


if __name__ == "__main__":
    main()
