"""The filter bar. Other features may use ``conditions``, which takes ``Filters`` apart."""
