"""The use cases, behind ``Library``. Worker processes import this package: keep it light."""
