"""What is done to a conversation before it is stored."""

from skills.ingest.secrets import blank_together
from store.records import Conversation


def prepare(conversation: Conversation) -> int:
    """Blank its secrets in place, and count them."""
    texts, blanked = blank_together([conversation.title, *(message.text for message in conversation.messages)])
    conversation.title = texts[0]
    for message, text in zip(conversation.messages, texts[1:], strict=True):
        message.text = text
    return blanked
