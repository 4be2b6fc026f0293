"""The block tree in each format. A format is one module here, and one line of `output.FORMATS`."""
