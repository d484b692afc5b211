"""From the bytes of an .xlsx or .csv file to the cells of its backlog. Runs in a child process."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

from accounts.errors import Invalid, TooLarge
from audit.decoding import decode
from routine.sheets.columns import Columns, columns_in

MOST_ROWS = 10_000
LARGEST_FILE = 20 * 2**20
LARGEST_UNPACKED = 100 * 2**20
HEADER_WITHIN = 30  # rows from the top
SEPARATORS = ",\t;|，；"

TOO_LARGE = f"表格最大 {LARGEST_FILE >> 20} MiB，请拆开再导入。"
UNPACKS_TOO_FAR = "这个表格展开以后太大了，没有导入。请只留下工单那几列，另存一份再试。"

_END = "\0"
_TOTAL = re.compile(r"(?:[合总小共]\s*计|(?:sub|grand )?total)[\s:：共]*(?:\d+\s*[个项条]?)?", re.I)

Row = list[str]


@dataclass
class Table:
    header: Row
    columns: Columns
    rows: list[tuple[int, dict[str, Row]]]  # the number that a spreadsheet shows, and the cells
    other_sheets: list[str] = field(default_factory=list)
    totals: list[int] = field(default_factory=list)  # rows that only sum up the others
    filled: set[int] = field(default_factory=set)  # the columns that hold anything

    @property
    def unread(self) -> Row:
        used = {place for places in self.columns.values() for place in places}
        return [
            heading or f"第 {at + 1} 列（没有表头）"
            for at, heading in enumerate(self.header)
            if at not in used and (heading or at in self.filled)
        ]


def read(content: bytes) -> Table:
    if len(content) > LARGEST_FILE:
        raise TooLarge(TOO_LARGE)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise Invalid("这是旧版 .xls 或加了密码的文件。请另存为不带密码的 .xlsx 或 .csv。")
    return _read_workbook(content) if content.startswith(b"PK\x03\x04") else _read_text(content)


def _read_text(content: bytes) -> Table:
    csv.field_size_limit(LARGEST_FILE)
    text = decode(content).text.replace(_END, "")
    separator = max(SEPARATORS, key=lambda each: len(_header_of(_split(text, each))[2]))
    return _table(_header_of(_split(text, separator)), _closed(_split(text, separator)))


def _split(text: str, separator: str) -> Iterator[Row]:
    lines = chain(io.StringIO(text, newline=""), [_END])
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return (row for row in rows if row != [_END])


def _closed(rows: Iterable[Row]) -> Iterator[Row]:
    """An open quote swallows every later line into one cell, and our last line with them."""
    for number, row in enumerate(rows, 1):
        if row and row[-1].endswith(_END):
            raise Invalid(f"第 {number} 行有个引号没有闭合，后面的行分不清了。请改好再导入。")
        yield row


def _read_workbook(content: bytes) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(content)).infolist()) > (
            LARGEST_UNPACKED
        ):
            raise TooLarge(UNPACKS_TOO_FAR)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        headers = {name: _header_of(_cells(book, name, HEADER_WITHIN)) for name in shown}
        name = max(headers, key=lambda each: len(headers[each][2]))
        table = _table(headers[name], _cells(book, name))
    except (zipfile.BadZipFile, CalamineError, ValueError):
        raise Invalid(
            "这个文件打不开：不是 Excel 表格、已经损坏，或者用到的范围太大。请另存一份再试。"
        ) from None
    table.other_sheets = [each for each in shown if each != name and headers[each][1]]
    return table


def _cells(book: Any, name: str, most: int | None = None) -> Iterator[Row]:
    """A cell that is merged downwards counts in each of its rows, as a person reads it."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    rows = sheet.to_python(skip_empty_area=False, nrows=most)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
        for below in rows[top + 1 : bottom + 1]:
            if left < len(below) and any(cell != "" for cell in below):
                below[left] = rows[top][left]
    return ([_as_text(cell) for cell in row] for row in rows)


def _as_text(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _header_of(rows: Iterable[Row]) -> tuple[int, Row, Columns]:
    """The number, cells and meaning of the row that names the most fields."""
    top = [(n, row, columns_in(row)) for n, row in enumerate(islice(rows, HEADER_WITHIN), 1)]
    filled = [each for each in top if any(each[1])]
    return max(filled, key=lambda each: len(each[2]), default=(0, [], {}))


def _table(found: tuple[int, Row, Columns], rows: Iterable[Row]) -> Table:
    above, header, columns = found
    if not header:
        raise Invalid("这个表格是空的。")
    if not columns:
        seen = "".join(filter(str.isprintable, "、".join(filter(None, header))[:60]))
        raise Invalid(
            f"没找到放标题的那一列（第一行是：{seen}）。"
            "请确认这是 .xlsx 或 .csv 表格，并把那一列的表头写成「标题」。"
        )
    table = Table([heading.strip() for heading in header], columns, [])
    for number, row in islice(enumerate(rows, 1), above, None):
        if row == header or not any(cell.strip() for cell in row):
            continue
        if len(table.rows) + len(table.totals) == MOST_ROWS:
            raise TooLarge(f"一次最多导入 {MOST_ROWS:,} 行，请拆开再导入。")
        if _TOTAL.fullmatch(next(filter(None, map(str.strip, row)))):
            table.totals.append(number)
            continue
        if any(cell.strip() for cell in row[len(header) :]):
            raise Invalid(
                f"第 {number} 行的格子比表头多，可能是内容里有分隔符却没加引号。请改好再导入。"
            )
        cells = {
            name: [row[at].strip() if at < len(row) else "" for at in places]
            for name, places in columns.items()
        }
        table.rows.append((number, cells))
        table.filled.update(at for at, cell in enumerate(row) if cell.strip())
    return table
