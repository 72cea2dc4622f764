"""What leaves a library. Others use ``exports`` (lists, codes), ``tables`` and ``file_copies``."""
