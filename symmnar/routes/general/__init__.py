"""The small language, and the finite laws, that both routes use for steps that hold for every law."""
