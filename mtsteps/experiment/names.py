"""The names that steps, results and the workflow agree on."""

RECORD = "step.json"  # what the step was, what it found and what it cost
MODEL = "model"  # the folder that a trained system takes from a step
CHECKPOINT = "checkpoint"  # all that outlasts a kill in an unfinished step's folder
BEADS_FILE = "beads.tsv"
TRANSLATION_FILE = "translation.txt"
ATTENTION_FILE = "attention.json"
COUNTS_FILE = "counts.json"
STATISTICS_FILE = "statistics.npy"
CURVE_FILE = "curve.tsv"
