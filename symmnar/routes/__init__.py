"""Two ways to the value of an expression, `exact` and `numeric`, which share no mathematics."""
