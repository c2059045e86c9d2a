"""Linear and logistic regression on arrays, and the mutual information that ranks features.

A design has shape (columns, rows), and its first column is the intercept. Weights have shape
(outcomes, columns): one outcome for numbers, and one for each class after the first.
"""
