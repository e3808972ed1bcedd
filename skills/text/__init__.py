"""Pure functions of text: sentences, words, dates, fingerprints and secrets. It imports no other floor."""
