"""Files that a person owns: writing them, and restoring the one that holds everything."""
