import io
from collections.abc import Sequence
from typing import Any
from xml.sax.saxutils import escape

from reportlab.lib.colors import HexColor
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import (
    CondPageBreak,
    Flowable,
    Paragraph,
    SimpleDocTemplate,
    Spacer,
    Table,
)

from mindspace.documents.content import ACCENT, INK, MUTED, RULE, TINT, Document, Figure, Section
from mindspace.documents.drawing import draw_chart, drawable, font, one_at_a_time

MARGIN = 42
FRAME_PADDING = 6  # what ReportLab adds inside the margins


def render(document: Document) -> bytes:
    output = io.BytesIO()
    with one_at_a_time:
        pages = SimpleDocTemplate(
            output,
            pagesize=A4,
            title=document.title,
            author="光湖",
            lang="zh-CN",
            initialFontName=font().fontName,
            leftMargin=MARGIN,
            rightMargin=MARGIN,
            topMargin=MARGIN,
            bottomMargin=MARGIN,
        )
        story = lay_out(document, A4[0] - 2 * (MARGIN + FRAME_PADDING))
        pages.build(story, onFirstPage=_number_page, onLaterPages=_number_page)
    return output.getvalue()


def lay_out(document: Document, width: float) -> list[Flowable]:
    story: list[Flowable] = [_banner(document, width)]
    if document.figures:
        story += [Spacer(0, 12), _figures(document.figures, width)]
    if document.chart:
        story += [*_heading(document.chart.title), draw_chart(document.chart, width)]
    for section in document.sections:
        story += _heading(section.title)
        story += [_text(paragraph, 10.5) for paragraph in section.paragraphs]
        if section.rows:
            story += [_table(section, width), Spacer(0, 4)]
        if section.remark:
            story.append(_text(section.remark, 9, MUTED))
    return story


def _text(words: object, size: float = 9.5, colour: str = INK) -> Paragraph:
    style = ParagraphStyle(
        "text",
        fontName=font().fontName,
        fontSize=size,
        leading=size * 1.5,
        textColor=HexColor(colour),
        wordWrap="CJK",
    )
    return Paragraph(escape(drawable(str(words))), style)


def _grid(cells: Sequence[list[Any]], widths: list[float], *style: Any, **more: Any) -> Table:
    everywhere = [("FONTNAME", font().fontName), ("VALIGN", "TOP"), *style]
    commands: Any = [(name, (0, 0), (-1, -1), *values) for name, *values in everywhere]
    return Table(cells, widths, style=commands, **more)


def _padding(across: float, down: float) -> list[tuple[str, float]]:
    sides = {"LEFT": across, "RIGHT": across, "TOP": down, "BOTTOM": down}
    return [(f"{side}PADDING", points) for side, points in sides.items()]


def _banner(document: Document, width: float) -> Table:
    lines = [_text(document.title, 23, "#ffffff"), _text(document.subtitle, 10, TINT)]
    return _grid(
        [[lines]], [width], ("BACKGROUND", ACCENT), *_padding(20, 20), cornerRadii=[10] * 4
    )


def _figures(figures: Sequence[Figure], width: float) -> Table:
    tiles = [
        [_text(each.label, 9, MUTED), _text(each.value, 21, ACCENT), _text(each.note, 8, MUTED)]
        for each in figures
    ]
    return _grid(
        [tiles],
        [width / len(tiles)] * len(tiles),
        ("BACKGROUND", TINT),
        ("INNERGRID", 6, "#ffffff"),
        *_padding(12, 10),
        cornerRadii=[10] * 4,
    )


def _heading(title: str) -> list[Flowable]:
    return [CondPageBreak(100), Spacer(0, 20), _text(title, 13, ACCENT), Spacer(0, 6)]


def _table(section: Section, width: float) -> Table:
    rows = [[_text(heading, 9, MUTED) for heading in section.columns]]
    rows += [[_text(cell) for cell in row] for row in section.cells]
    widths = [width * share for share in section.shares]
    table = _grid(rows, widths, ("LINEBELOW", 0.5, RULE), *_padding(5, 5), repeatRows=1)
    table.setStyle([("BACKGROUND", (0, 0), (-1, 0), TINT)])
    return table


def _number_page(canvas: Canvas, pages: Any) -> None:
    canvas.setFont(font().fontName, 8)
    canvas.setFillColor(MUTED)
    canvas.drawCentredString(A4[0] / 2, 24, f"光湖 · 第 {pages.page} 页")
