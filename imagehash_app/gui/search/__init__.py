"""Searching by example: the query, its marks and parts, drops, results, and Back and Forward.
Other features start a search with ``QueryController.search_for``."""
