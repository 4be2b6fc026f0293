"""Tables of data, and their rows as records of a model."""
