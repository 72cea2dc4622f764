"""What a search asks (``search``, ``conditions``, ``fields``), and its answer (``searcher``).

``saved`` keeps searches in the library.
"""
