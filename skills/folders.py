"""The folders that the bot keeps for itself inside a profile's own."""

UPLOADS = "uploads"
INBOX = "inbox"
ORIGINALS = "originals"
KEYS = "keys"
PICTURES = "pictures"
EXPORTS = "exports"

GIVEN = (UPLOADS, INBOX, ORIGINALS)  # What the person gave us, as against what we wrote.
RESERVED = (*GIVEN, KEYS, PICTURES, EXPORTS)
