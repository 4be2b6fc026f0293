"""What went wrong in a wrong link: a known mistake, or the one small change that would mend it."""
