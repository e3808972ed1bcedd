"""The built-in distiller: finds what a person said about themselves, with no key and nothing leaving the machine.

windows -> the finder -> finding -> the writer -> wording, traits, confidence. See docs/model-card.md.
"""
