"""Tables that say what a recording shows when, from people, spreadsheets and annotation tools."""

from lpart_ros.sources.label_files.cells import as_cell, as_seconds
from lpart_ros.sources.label_files.spans import Span, read_spans, write_spans
from lpart_ros.sources.label_files.tables import write_table

__all__ = ["Span", "as_cell", "as_seconds", "read_spans", "write_spans", "write_table"]
