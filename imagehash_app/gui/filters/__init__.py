"""The filter bar. Other features may use ``scope``, which takes a condition apart."""
