"""Format 12: the pictures that are blurry, dark, washed out or blank."""

SCRIPT = """
-- A sound picture has no row. The ledger tells which have been checked.
CREATE TABLE flaws (
    content_id INTEGER NOT NULL REFERENCES contents ON DELETE CASCADE,
    flaw TEXT NOT NULL,
    PRIMARY KEY (content_id, flaw)
) WITHOUT ROWID;
"""
