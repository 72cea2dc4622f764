"""All the SQL. ``migrations.open_library`` opens a file, and ``connections`` lends transactions.

The other modules each serve a group of tables: their functions take a connection, and leave the
transaction to the caller. ``thumbnails`` and ``job_lock`` keep files of their own.
"""
