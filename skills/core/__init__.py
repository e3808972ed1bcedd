"""What every feature is built from: commands, replies, ports, hooks, jobs and the outbox."""
