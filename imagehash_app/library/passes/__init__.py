"""Work that fills in something for every content, behind all other jobs.

``table`` lists the passes, ``base`` says what one is, and ``runner`` runs them.
"""
