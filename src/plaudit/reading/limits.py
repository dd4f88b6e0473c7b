"""How large a batch is, and how large an input may be."""

BATCH_ROWS = 16_000
BATCH_BYTES = 8_000_000

MAX_REVIEW_BYTES = 10_000_000
MAX_LINE_CHARS = 64_000_000
MAX_NESTING = 64
# JSON documents and workbooks are parsed whole; the other formats stream and have no size limit.
MAX_DOCUMENT_BYTES = 2_000_000_000
MAX_SHEET_CELLS = 200_000_000
# Reviews pack about 3 to 1. Only padding comes near the format's ceiling of 1,030 to 1.
MAX_PACKING_RATIO = 500
