"""Translation rules, from a word-aligned corpus: phrase pairs, and those with gaps."""
