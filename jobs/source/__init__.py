"""Reads a site's reports through the one SELECT that it owns."""

from jobs.source.opening import open_source
from jobs.source.reader import Source
from jobs.source.rows import SourceRow

__all__ = ["Source", "SourceRow", "open_source"]
