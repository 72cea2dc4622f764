"""Which folders a library covers, and how it follows changes to them.

Others use ``roots`` to change them, ``status`` to read them, and ``watcher``.
"""
