"""Likelihoods, fits, comparisons and simulation studies, all derived from the text of a model.

The entry points are `analysis.fit`, `comparing.comparison.compare` and `study.running.simulate`.
"""
