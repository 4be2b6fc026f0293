"""A link between probabilities or moments of a law that nobody has stated, as steps that both routes read."""
