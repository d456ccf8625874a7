"""Tables as a formatted workbook, in which no text can become a formula or a link."""

import io
import math
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import NamedTuple

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

_NARROWEST, _WIDEST, _LINE_HEIGHT, _HEADER_ROW = 11, 48, 15, 2
#: In place of the time of writing, so that the same results give the same file.
_CREATED = datetime(2000, 1, 1)


class Number(NamedTuple):
    """A value that keeps all its digits, and the spreadsheet's format to show it in."""

    value: float
    shown: str = "#,##0"


Cell = str | Number
Row = Sequence[Cell]


class Sheet(NamedTuple):
    """``name`` is no user's text. A row of one cell is a heading. ``labels`` columns are set left."""

    name: str
    title: str
    columns: Sequence[str]
    rows: Sequence[Row]
    notes: Sequence[str] = ()
    labels: int = 1


def workbook(sheets: Sequence[Sheet], title: str) -> bytes:
    with Workbook(content := io.BytesIO(), {"in_memory": True}) as book:
        book.set_properties({"title": " ".join(title.split()), "created": _CREATED})
        for number, sheet in enumerate(sheets, 1):
            _Page(book, sheet).write(f"Table {number}. {sheet.title}", title)
    return content.getvalue()


class _Page:
    def __init__(self, book: Workbook, sheet: Sheet) -> None:
        @cache
        def style(**properties: object) -> Format:
            return book.add_format(
                {"font_name": "Arial", "font_size": 10, "valign": "top", "text_wrap": True} | properties
            )

        self.style, self.sheet = style, sheet
        self.page: Worksheet = book.add_worksheet(sheet.name)
        full = [row for row in sheet.rows if len(row) > 1]
        self.widths = [_width(*column) for column in zip(sheet.columns, *full, strict=True)]

    def write(self, heading: str, subject: str) -> None:
        page, sheet = self.page, self.sheet
        for column, width in enumerate(self.widths):
            page.set_column(column, column, width)
        self._across(0, heading, bold=True)
        self._across(1, subject, italic=True)
        self._cells(_HEADER_ROW, sheet.columns, bold=True, top=1, bottom=1)
        for place, row in enumerate(sheet.rows, _HEADER_ROW + 1):
            if len(row) == 1:
                self._across(place, str(row[0]), bold=True, bg_color="#F2F2F2")
            else:
                self._cells(place, row)
        for place, note in enumerate(sheet.notes):
            self._across(_HEADER_ROW + 1 + len(sheet.rows) + place, note, font_size=9, top=0 if place else 1)
        page.freeze_panes(_HEADER_ROW + 1, 0)
        page.hide_gridlines(2)
        page.set_landscape()
        page.fit_to_pages(1, 0)

    def _cells(self, place: int, row: Row, **look: object) -> None:
        for column, cell in enumerate(row):
            align = "left" if column < self.sheet.labels else "right"
            if isinstance(cell, Number) and math.isfinite(cell.value):
                self.page.write_number(
                    place, column, cell.value, self.style(num_format=cell.shown, align=align, **look)
                )
            else:
                self._text(
                    place, column, cell if isinstance(cell, str) else "–", self.style(align=align, **look)
                )

    def _across(self, place: int, text: str, **look: object) -> None:
        """Spreadsheets don't fit a row's height to merged cells, so it is set here."""
        self.page.merge_range(place, 0, place, len(self.widths) - 1, "", self.style(**look))
        self._text(place, 0, text, self.style(**look))
        self.page.set_row(place, _LINE_HEIGHT * math.ceil(1.1 * (len(text) + 1) / sum(self.widths)))

    def _text(self, place: int, column: int, text: str, style: Format) -> None:
        if text.endswith("</r>"):  # XlsxWriter takes <r>…</r> for its own rich text, and doesn't escape it
            text += " "
        self.page.write_string(place, column, text, style)


def _width(header: Cell, *cells: Cell) -> int:
    """A header may wrap, to about two lines."""
    longest = max((len(cell) for cell in cells if isinstance(cell, str)), default=0)
    return min(max(longest + 3, len(str(header)) // 2 + 6, _NARROWEST), _WIDEST)
