"""Matrix: connects, listens and sends. Importing this package loads no Matrix library."""
