"""The terminal output of a run, as a Snakemake logger plug-in."""
