"""Turns a sentence into conditions, and the words that are left for the model.

``tokens`` cuts it up, ``vocabulary`` knows the library's names, ``parser`` makes the terms,
``joining`` groups them, and ``meanings`` spells them out as conditions.
"""
