"""Files in, upright sRGB pixels and metadata out. ``walk`` finds the files and ``decode`` reads
them, through one of the ``readers``. Worker processes import this package: keep it light."""
