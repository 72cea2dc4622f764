"""Widgets, which show state and emit intentions."""
