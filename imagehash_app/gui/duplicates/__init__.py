"""Reviewing duplicates, protecting folders and moving files to the trash. ``export`` reads the open
``Review`` through ``DuplicatesController``."""
