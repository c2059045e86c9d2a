"""Data sets: a target and its candidate features, checked and encoded."""
