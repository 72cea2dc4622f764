"""Browsing, which needs no model. Others use ``images``, ``filters`` and ``examples``."""
