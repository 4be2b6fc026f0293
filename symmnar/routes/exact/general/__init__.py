"""Steps that hold for every law, in sums of marginal masses."""
