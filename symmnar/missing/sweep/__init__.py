"""A target as a function of one or two sensitivity parameters, and its tipping points."""
