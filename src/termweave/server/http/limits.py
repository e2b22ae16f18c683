"""What one request may ask, and what the server holds at once. docs/server.md states each of these."""

from termweave.files import MEBIBYTE

SMALL_BODY = 128 * 1024  # DeepL's limit for a translation request
TEXT_BODY = MEBIBYTE  # room for CHARACTERS in a form, which spells a byte in three
GLOSSARY_BODY = 12 * MEBIBYTE
GLOSSARY_FILE = 64 * MEBIBYTE  # TBX takes some 400 bytes an entry
UPLOAD_BODY = 32 * MEBIBYTE
BODY_PAUSE = 30  # seconds that a client may fall silent in the middle of a body

CHARACTERS = 128 * 1024
TEXTS = 5000
BEAM = 8  # for alternatives too
ALIGNED_CHARACTERS = 4000

REQUESTS = 512
HELD_BODIES = 256 * MEBIBYTE

GLOSSARIES = 1000
GLOSSARIES_PER_REQUEST = 5
GLOSSARY_SIZE = 32 * MEBIBYTE
TERM_BYTES = 1024
ENTRY_CHARACTERS = 10_000  # so that a spreadsheet's cell holds any field
CHANGES = 200  # that can be undone, for each dictionary
CHANGES_SIZE = 64 * MEBIBYTE
DELETED_GLOSSARIES = 100
DELETED_SECONDS = 30 * 24 * 3600

DOCUMENTS = 1000
DOCUMENT_BYTES = 1024 * MEBIBYTE
DOCUMENT_CHARACTERS = 2_000_000
RESULT_SECONDS = 3600
QUEUED_SECONDS = 24 * 3600
REVIEW_SECONDS = 30 * 24 * 3600
REVIEW_SEGMENTS = 100_000
RIVALS = 20

SHUTDOWN_SECONDS = 25  # below the 30 that Kubernetes grants
