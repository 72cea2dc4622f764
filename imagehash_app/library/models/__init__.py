"""Learns, stores and compares the models that turn vectors into codes.

Others use ``trainer``, ``encoder``, ``report_card`` and ``download``.
"""
