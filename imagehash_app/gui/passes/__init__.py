"""The window's one switch list, offer, progress row and pause, for all the passes."""
