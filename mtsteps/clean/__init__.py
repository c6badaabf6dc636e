"""Choosing the pairs to train on and the pairs to test on."""
