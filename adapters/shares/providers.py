"""Every provider whose shares can be read."""

from adapters.shares.chatgpt import CHATGPT
from adapters.shares.claude import CLAUDE
from adapters.shares.gemini import GEMINI
from adapters.shares.grok import GROK

PROVIDERS = {provider.key: provider for provider in (CHATGPT, CLAUDE, GEMINI, GROK)}
