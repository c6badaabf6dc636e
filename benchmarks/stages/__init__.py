"""`make bench`: each stage, through each interface, beside its peers."""
