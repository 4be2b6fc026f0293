"""Likelihoods, fits, comparisons and simulation studies, all derived from the text of a model."""
