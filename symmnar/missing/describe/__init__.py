"""The two factorizations of a model, what each pattern contributes, and the mechanism."""
