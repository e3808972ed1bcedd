"""What differs on PostgreSQL: the engine, its full-text search, and pgvector."""
