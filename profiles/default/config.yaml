# Snakemake takes these options by itself; the command line overrides them.
cores: all

# A step's key, not Snakemake's metadata, says when it must run again.
rerun-triggers: mtime

# Steps take their own locks and are renamed into place, so a killed run leaves nothing to clear.
nolock: true
ignore-incomplete: true

# Progress instead of the scheduler's messages, which go to .snakemake/log/.
logger: [mtsteps]
quiet: [host, reason]
