"""Fitting the features' weights on a dev set."""
