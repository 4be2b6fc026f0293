"""The law of a record: its likelihood, and a sampler of it."""
