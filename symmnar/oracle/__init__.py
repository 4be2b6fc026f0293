"""High-precision truth for other people's numeric code, and code written from it."""
