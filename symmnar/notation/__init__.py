"""Text to a located syntax tree."""
