"""What the readers refuse. Each limit is well above what a real export needs, and docs/exports.md states it."""

MB = 1 << 20
GB = 1 << 30

FILE_BYTES = 20 * GB
EXPANDED_BYTES = 40 * GB  # Of everything that is read from archives. Media does not count.
EXPANSION = 500  # Times the archive's own size. Real exports reach about 20.
EXPANSION_FREE_BYTES = 128 * MB  # Small archives may be as repetitive as they like.
NESTING = 3  # Archives inside archives.
ARCHIVES = 200
FILES = 200_000
RECORD_CHARS = 64 * MB  # One conversation's JSON, or one line of a log.
DOCUMENT_CHARS = 16 * MB  # A note, a pasted reply or a saved page.
FAULTS = 1000  # Damaged places in one file, after which the rest is given up.
