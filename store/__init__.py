"""Records, tables, repositories, search and migrations."""
