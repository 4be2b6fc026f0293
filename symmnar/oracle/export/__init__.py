"""A question about a model as a NumPy function, an R function or test vectors."""
