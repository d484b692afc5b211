"""What the formats share: the bundled font, the chart, and turning a PDF into pixels."""

import io
import lzma
import threading
import unicodedata
from functools import cache
from importlib.resources import files
from itertools import cycle
from typing import Any

import pypdfium2
from reportlab.graphics.charts.barcharts import VerticalBarChart
from reportlab.graphics.shapes import Drawing, Rect, String
from reportlab.lib.colors import HexColor
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from mindspace.documents.content import MUTED, RULE, SERIES_COLOURS, Chart

# Neither PDFium nor ReportLab's font may be used by two threads at once.
one_at_a_time = threading.RLock()


@cache
def font() -> TTFont:
    packed = files("mindspace.documents") / "font" / "NotoSansSC-Regular.ttf.xz"
    loaded = TTFont("NotoSansSC", io.BytesIO(lzma.decompress(packed.read_bytes())))
    pdfmetrics.registerFont(loaded)
    return loaded


def drawable(text: str) -> str:
    """Leaves out emoji, and shows any other character that the font lacks as a box."""
    known = font().face.charToGlyph
    return "".join(
        character if ord(character) in known else "□"
        for character in text
        if ord(character) in known or unicodedata.category(character) not in {"So", "Sk", "Mn"}
    )


def draw_chart(chart: Chart, width: float, height: float = 170) -> Drawing:
    name, muted = font().fontName, HexColor(MUTED)
    bars: Any = VerticalBarChart()
    bars.x, bars.y, bars.width, bars.height = 0, 20, width, height - 52
    bars.data = [list(values) for values in chart.series.values()]
    bars.barSpacing, bars.groupSpacing = 1, 14
    bars.barLabelFormat = lambda value: f"{value:g}" if value else ""
    bars.valueAxis.visible = False
    bars.valueAxis.valueMin = 0
    bars.valueAxis.valueMax = max(max(values, default=0) for values in bars.data) or 1
    bars.categoryAxis.categoryNames = [drawable(label) for label in chart.labels]
    bars.categoryAxis.strokeColor = HexColor(RULE)
    bars.categoryAxis.visibleTicks = False
    bars.categoryAxis.labels.dy = -4
    bars.barLabels.nudge = 7
    for labels in (bars.categoryAxis.labels, bars.barLabels):
        labels.fontName, labels.fontSize, labels.fillColor = name, 8, muted

    drawing = Drawing(width, height)
    drawing.add(bars)
    left = 0.0
    for index, (series, colour) in enumerate(zip(chart.series, cycle(SERIES_COLOURS))):
        fill, label = HexColor(colour), drawable(series)
        bars.bars[index].fillColor, bars.bars[index].strokeColor = fill, None
        swatch = Rect(left, height - 11, 8, 8, 2, 2)
        swatch.setProperties({"fillColor": fill, "strokeColor": None})
        drawing.add(swatch)
        drawing.add(
            String(left + 12, height - 10, label, fontName=name, fontSize=9, fillColor=muted)
        )
        left += 28 + pdfmetrics.stringWidth(label, name, 9)
    return drawing


def as_png(pdf: bytes, pixels_wide: int) -> bytes:
    picture = io.BytesIO()
    with one_at_a_time, pypdfium2.PdfDocument(pdf) as pages:
        page = pages[0]
        # As RGBA, Pillow uses PDFium's pixels where they are instead of copying them.
        rgba = {"force_bitmap_format": pypdfium2.raw.FPDFBitmap_BGRA, "rev_byteorder": True}
        page.render(scale=pixels_wide / page.get_width(), **rgba).to_pil().save(picture, "PNG")
    return picture.getvalue()
