"""Translation by rules that are counted or looked up: words, phrases, grammars and memories."""
