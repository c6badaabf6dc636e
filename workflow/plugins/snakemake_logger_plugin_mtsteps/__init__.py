"""`--logger mtsteps`. Snakemake finds a plug-in only as a top-level package with this name."""

from mtsteps.console.handler import LogHandler

__all__ = ["LogHandler"]
