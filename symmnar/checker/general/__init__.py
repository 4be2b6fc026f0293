"""Verdicts on steps that may hold for every law: a rule, an unsaid assumption, or a slip."""
