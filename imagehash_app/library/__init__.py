"""The use cases, one folder a feature, behind ``Library``. The modules here are what they share.

Worker processes import this package, so it stays light.
"""
