"""The commands of the kanban. The job queue behind it is in skills.core.jobs."""
