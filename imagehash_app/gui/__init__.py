"""The window: a thin Qt layer over ``Library``."""
