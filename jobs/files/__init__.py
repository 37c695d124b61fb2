"""The one reader and writer of report files: CSV, JSON Lines, Parquet and workbooks."""

from jobs.files.labelled import read_labelled
from jobs.files.reading import read_batches, read_reports
from jobs.files.writing import private_file, write_rows

__all__ = ["private_file", "read_batches", "read_labelled", "read_reports", "write_rows"]
