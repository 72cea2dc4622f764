"""What leaves a library. ``exports`` has lists and codes, ``file_copies`` copies of the originals,
and ``sharing`` smaller ones."""
