"""The countries and towns of a library, for browsing by place."""
