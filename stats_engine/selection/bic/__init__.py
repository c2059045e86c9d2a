"""The BIC engine: the parsimonious model (M1), the best fit (M2), and the one that joins them."""
