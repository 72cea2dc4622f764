"""Ranks a library by Hamming distance from a query and its marks. Others use ``similar``."""
