"""The error boundaries turn faults into polite replies, and log them. A test must see them all the same."""

import logging
from contextlib import contextmanager


@contextmanager
def catching():
    caught = []

    class Catcher(logging.Handler):
        def emit(self, record):
            if hasattr(record, "fault"):
                caught.append(record.fault)

    logging.getLogger().addHandler(catcher := Catcher())
    try:
        yield caught
    finally:
        logging.getLogger().removeHandler(catcher)
