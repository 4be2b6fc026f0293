"""Worked solutions of the analyses that a sheet's comments ask for."""
