"""What a file says about its picture, read without decoding it. Others may use ``exif`` (date,
camera and orientation), ``annotations`` and ``sidecars``; the rest serves ``annotations``."""
