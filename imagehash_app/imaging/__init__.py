"""Files in, upright sRGB pixels out. Worker processes import this package: keep it light."""
