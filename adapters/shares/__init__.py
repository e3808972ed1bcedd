"""Share pages: a file for each provider, the browser that opens them, and the files that are written from them."""
