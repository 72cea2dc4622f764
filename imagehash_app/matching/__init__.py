"""Codes to neighbours, on plain arrays: ``hamming`` ranks, ``feedback`` reorders by good and bad
examples, and ``metrics`` scores a ranking. Nothing here reads a file or a library."""
