"""Trained systems: text in, text out."""
