"""High-precision truth for other people's numeric code, and code written from it.

The entry points are `matching`, `records` and `samples`, which `symmnar.testing` calls, and `export.exporting`.
"""
