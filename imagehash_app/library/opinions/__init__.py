"""Favourite, stars and hide."""
