"""What a file says about its picture, read without decoding it. Others may use ``exif`` (date,
camera and orientation), ``annotations``, ``sidecars`` and ``neighbours``; the rest serves
``annotations`` and ``imaging.holdings``."""
