"""Brings a library up to date with the disk: ``scan`` finds what changed, and ``ingest`` reads it.

Others use ``sync``, which runs both.
"""
