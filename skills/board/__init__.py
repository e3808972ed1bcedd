"""The kanban, which is also the job queue."""
