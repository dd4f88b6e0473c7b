"""Files and frames to one review table."""

from plaudit.reading.source import Source, open_source, read

__all__ = ["Source", "open_source", "read"]
