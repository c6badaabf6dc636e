"""Translation metrics and their significance."""
