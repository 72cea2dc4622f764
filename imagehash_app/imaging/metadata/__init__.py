"""What a file says about its picture, read without decoding it.

``containers.read_record`` gathers all of it in one ``Record``. ``annotations`` settles from that
what it says, ``moments`` and ``gazetteer`` when and where it was taken, and
``imaging.inventory`` what a duplicate might lack.
"""
