"""What one request may ask for. docs/serve.md lists these."""

BODY_BYTES = 10_000_000
BODY_SECONDS = 120
NAMES = 100_000
TOP = 20
TEXTS = 10_000

FILE_BYTES = 20_000_000
TABLE_BODY_BYTES = 30_000_000  # base64 adds a third to a file
UNPACKED_BYTES = 100_000_000
COLUMNS = 1_000
CELLS = 10_000_000
