"""The decoders, over batches of sentences."""
