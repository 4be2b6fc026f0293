"""A campaign of generated links whose truth is known without symmnar. Run `python -m benchmarks.soundness`."""
