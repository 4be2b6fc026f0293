"""How well a fitted model matches the records."""
