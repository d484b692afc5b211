"""Rows to an .xlsx file in which text stays text. Runs in a child process."""

import io
import pickle
from collections.abc import Iterator, Mapping
from datetime import date, datetime
from pathlib import Path
from typing import Any

LONGEST_CELL = 32_767  # Excel's own limit


def workbook(widths: Mapping[str, int], spool: Path) -> bytes:
    """`widths` has the headings; `spool` the rows, pickled one after another by our own server."""
    from xlsxwriter import Workbook

    output = io.BytesIO()
    with Workbook(output, {"constant_memory": True, "remove_timezone": True}) as book:
        sheet = book.add_worksheet("工单")
        text = book.add_format({"num_format": "@"})  # so that editing a cell makes no formula
        formats = {
            date: book.add_format({"num_format": "yyyy-mm-dd"}),
            datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm"}),
        }
        bold = book.add_format({"bold": True, "bg_color": "#edf6f7"})
        for place, (heading, width) in enumerate(widths.items()):
            sheet.set_column(place, place, width)
            sheet.write_string(0, place, heading, bold)
        number = 0
        for number, row in enumerate(_rows_in(spool), 1):
            for place, cell in enumerate(row):
                if isinstance(cell, date):
                    sheet.write_datetime(number, place, cell, formats[type(cell)])
                elif isinstance(cell, int):
                    sheet.write_number(number, place, cell)
                elif cell:
                    sheet.write_string(number, place, _inert(cell), text)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, number, len(widths) - 1)
    return output.getvalue()


def _inert(text: str) -> str:
    """XlsxWriter takes <r>…</r> for markup of its own, and writes it unescaped."""
    return f"{text} " if text.startswith("<r>") and text.endswith("</r>") else text


def _rows_in(spool: Path) -> Iterator[list[Any]]:
    with spool.open("rb") as rows:
        while rows.peek():
            yield pickle.load(rows)
