"""The `mtsteps` command: argument parsing and printing."""
