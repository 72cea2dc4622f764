"""Reads label files: tables, plain lists and JSON, as data sets and this app write them.

``reading`` turns a file into rows, and ``matching`` turns those into labels for images.
"""
