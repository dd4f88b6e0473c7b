"""Workbooks: a table for each visible sheet."""

import re
import zipfile
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from plaudit.errors import InputError
from plaudit.reading.columnar import sliced
from plaudit.reading.grids import HEAD_ROWS, find_header
from plaudit.reading.limits import MAX_DOCUMENT_BYTES, MAX_SHEET_CELLS
from plaudit.reading.streams import check_packing
from plaudit.reading.table import Table, first_line, numbered


def sheet_tables(name: str, path: Path, expected: Sequence[str]) -> list[Table]:
    """Read every visible sheet that holds anything, with all cells as text."""
    import fastexcel

    try:
        if zipfile.is_zipfile(path):
            _check_size(path)
        book = fastexcel.read_excel(path.read_bytes())
        sheets = [
            book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="string")
            for sheet in book.sheet_names
        ]
        grids = {sheet.name: sheet.to_polars() for sheet in sheets if sheet.visible == "visible"}
    except (fastexcel.FastExcelError, zipfile.BadZipFile) as error:
        raise InputError(
            f"It is not a workbook that can be opened ({first_line(error)}). "
            "Unpack it if it is an archive, or save it again without a password."
        ) from None
    grids = {sheet: grid for sheet, grid in grids.items() if not grid.is_empty()}
    tables = [
        _table(f"{name} [{sheet}]" if len(grids) > 1 else name, path, grid, expected)
        for sheet, grid in grids.items()
    ]
    for table in tables:
        table.optional = len(tables) > 1
        table.notes += [
            f"Skipped the hidden sheet {s.name!r}." for s in sheets if s.visible != "visible"
        ]
    return tables


def _table(name: str, path: Path, grid: pl.DataFrame, expected: Sequence[str]) -> Table:
    # A date cell has a time of day whether or not the sheet shows one.
    grid = grid.select(pl.all().str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "${1}"))
    header = find_header(grid.head(HEAD_ROWS).fill_null("").rows(), expected)
    grid.columns = header.names
    data = grid.slice(header.rows)
    return Table(
        name,
        path,
        "xlsx",
        lambda _: numbered(sliced(data), header.rows + 1),
        header.labels,
        header.notes,
    )


def _check_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(entry.file_size for entry in archive.infolist())
        check_packing(path.stat().st_size, unpacked)
        if unpacked > MAX_DOCUMENT_BYTES:
            raise InputError(
                f"It unpacks to more than the limit of {MAX_DOCUMENT_BYTES // 10**9} GB "
                "for a workbook. Save it as CSV."
            )
        for entry in archive.namelist():
            with archive.open(entry) as part:
                extent = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d+)"', part.read(4096))
            # A sheet is laid out in memory up to its last cell, however empty the rest is.
            width = extent and sum((c - 64) * 26**n for n, c in enumerate(extent[1][::-1]))
            if extent and width and width * int(extent[2]) > MAX_SHEET_CELLS:
                raise InputError(
                    f"A sheet spans more than the limit of {MAX_SHEET_CELLS:,} cells. "
                    "Delete the stray cells far from the table, or save it as CSV."
                )
