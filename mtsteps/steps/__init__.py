"""One module per rule. Each has a `run(job)` that reads folders and writes a folder."""
