"""A library to try offline, which the app paints itself. Others use ``sample``."""
