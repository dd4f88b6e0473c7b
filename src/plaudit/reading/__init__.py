"""Files and frames to one review table."""

from plaudit.reading.layout import SCHEMA, Layout, detect_layout
from plaudit.reading.source import Source, open_source, read
from plaudit.reading.survey import Part

__all__ = ["SCHEMA", "Layout", "Part", "Source", "detect_layout", "open_source", "read"]
