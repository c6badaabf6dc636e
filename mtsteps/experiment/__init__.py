"""From a config to a plan of keyed steps, and the store that holds their outputs."""
