"""Filling in catalogues and subtitles, from a memory and a system, and changing nothing else."""
