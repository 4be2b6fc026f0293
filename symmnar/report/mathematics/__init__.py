"""LaTeX mathematics as a small tree, from which each renderer writes its own.

A user's formula is never pasted into an output. Only the commands listed in `symbols` survive parsing, so whatever is
written from the tree compiles and cannot run anything.
"""
