"""What a file says about its picture, read without decoding it. Others may use ``exif`` (date,
camera and orientation), ``keywords`` and ``sidecars``; the rest serves ``keywords``."""
