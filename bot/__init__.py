"""The process: command line, settings, wiring, dispatch, and the worker and delivery loops."""
