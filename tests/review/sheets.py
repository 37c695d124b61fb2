"""Reads an exported workbook and saves it again, as a reviewer would."""

import csv

from python_calamine import CalamineWorkbook
from xlsxwriter import Workbook


def read_sheet(path):
    header, *rows = (
        CalamineWorkbook.from_path(str(path)).get_sheet_by_name("Review", load_merged_cells=False).to_python()
    )
    return [dict(zip(header, row, strict=True)) for row in rows]


def save(path, rows, delimiter=",", above=()):
    table = [*above, list(rows[0]), *(list(row.values()) for row in rows)]
    if path.suffix == ".xlsx":
        with Workbook(path, {"strings_to_formulas": False}) as book:
            sheet = book.add_worksheet()
            for number, cells in enumerate(table):
                sheet.write_row(number, 0, cells)
    else:
        with path.open("w", newline="", encoding="utf-8-sig") as file:
            csv.writer(file, delimiter=delimiter).writerows(table)
    return path


def export(site, path, *options):
    site.succeed("review", "export", "--out", path, *options)
    return read_sheet(path)
