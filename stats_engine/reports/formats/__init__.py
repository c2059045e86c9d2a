"""A document written out. Each format keeps users' text as text in its own way."""
