"""SymPy expressions as fast functions of parameters and rows, with their exact first and second derivatives."""
