"""The window: a thin Qt layer over ``Library``.

A feature is a folder with a controller and its widgets. ``main_window`` makes the controllers and
hands each what it uses. Any of them may use the other modules here, ``background`` and ``widgets``.
"""
