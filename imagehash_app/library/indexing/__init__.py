"""Brings a library up to date with the disk. Others use ``sync``, which runs the other two."""
