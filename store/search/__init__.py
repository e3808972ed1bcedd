"""Search by keyword and by meaning, over the messages and memories of one space, on either engine."""
