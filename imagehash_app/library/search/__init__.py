"""Ranks a library by a picture, words and marks, in either index. Others use ``similar``."""
