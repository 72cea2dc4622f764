"""Turns a sentence into conditions, and the words that are left for the model.

``tokens`` cuts it up, ``vocabulary`` knows the library's names, ``parser`` makes the terms,
``flaws`` tells "dark" from "dark chocolate", ``joining`` groups the terms, and ``meanings``
spells them out as conditions.
"""
