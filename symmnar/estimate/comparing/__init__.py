"""Several models of one data set."""
