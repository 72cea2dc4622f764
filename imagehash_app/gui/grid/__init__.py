"""The thumbnail grid, the header above it and the inspector beside it. Other features may use
``Grid``, ``Header``, ``Inspector``, and the helpers in ``drag``, ``selection`` and ``tile``."""
