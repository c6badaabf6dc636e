"""Sentences, tokens, casing and subwords."""
