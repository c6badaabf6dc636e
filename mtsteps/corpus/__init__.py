"""Sentence pairs, documents, and the files that they come in."""
