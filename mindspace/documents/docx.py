import io
from collections.abc import Sequence

import docx
from docx.document import Document as Word
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Emu, Mm, Pt, RGBColor
from docx.table import _Cell
from docx.text.paragraph import Paragraph
from reportlab.graphics import renderPDF

from mindspace.documents.content import ACCENT, INK, MUTED, TINT, Document, Figure, Section
from mindspace.documents.drawing import as_png, draw_chart, one_at_a_time

WIDTH = Mm(174)
TYPEFACE = "Microsoft YaHei"  # where it is missing, Word and WPS take the system's Chinese font
STYLES = {"Normal": (10, INK), "Title": (26, ACCENT), "Heading 1": (14, ACCENT)}


def render(document: Document) -> bytes:
    word = _blank(document.title)
    word.add_heading(document.title, level=0)
    _write(word.add_paragraph(), document.subtitle, 10, MUTED)
    if document.figures:
        _add_figures(word, document.figures)
    if document.chart:
        word.add_heading(document.chart.title)
        chart = io.BytesIO()
        with one_at_a_time:
            renderPDF.drawToFile(draw_chart(document.chart, WIDTH.pt), chart)
        word.add_picture(io.BytesIO(as_png(chart.getvalue(), pixels_wide=1600)), width=WIDTH)
    for section in document.sections:
        word.add_heading(section.title)
        for paragraph in section.paragraphs:
            _write(word.add_paragraph(), paragraph, 10.5, INK)
        if section.rows:
            _add_table(word, section)
        if section.remark:
            _write(word.add_paragraph(), section.remark, 9, MUTED)
    output = io.BytesIO()
    word.save(output)
    return output.getvalue()


def _blank(title: str) -> Word:
    word = docx.Document()
    about = word.core_properties
    about.title, about.author, about.comments = title, "光湖", ""
    page = word.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(18)
    for name, (size, colour) in STYLES.items():
        style = word.styles[name]
        style.font.size, style.font.color.rgb = Pt(size), RGBColor.from_string(colour[1:])
        fonts = style.element.get_or_add_rPr().get_or_add_rFonts()
        fonts.attrib.clear()  # the theme's fonts would win over ours
        for script in ("ascii", "hAnsi", "eastAsia"):
            fonts.set(qn(f"w:{script}"), TYPEFACE)
    return word


def _write(paragraph: Paragraph, words: object, size: float, colour: str) -> None:
    run = paragraph.add_run(str(words))
    run.font.size, run.font.color.rgb = Pt(size), RGBColor.from_string(colour[1:])
    paragraph.paragraph_format.space_before = paragraph.paragraph_format.space_after = Pt(3)
    paragraph.paragraph_format.line_spacing = 1


def _tint(cell: _Cell) -> None:
    shading = OxmlElement("w:shd", {qn("w:val"): "clear", qn("w:fill"): TINT[1:]})
    cell._tc.get_or_add_tcPr().append(shading)


def _add_figures(word: Word, figures: Sequence[Figure]) -> None:
    for cell, figure in zip(word.add_table(1, len(figures)).rows[0].cells, figures, strict=True):
        _tint(cell)
        _write(cell.paragraphs[0], figure.label, 9, MUTED)
        _write(cell.add_paragraph(), figure.value, 22, ACCENT)
        _write(cell.add_paragraph(), figure.note, 8, MUTED)


def _add_table(word: Word, section: Section) -> None:
    table = word.add_table(0, len(section.columns))
    table.autofit = False
    for column, share in zip(table.columns, section.shares, strict=True):
        column.width = Emu(int(WIDTH * share))
    for index, row in enumerate([list(section.columns), *section.cells]):
        for cell, words in zip(table.add_row().cells, row, strict=True):
            _write(cell.paragraphs[0], words, 9.5, INK if index else MUTED)
            if index % 2 == 0:
                _tint(cell)
    table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))  # on every page
