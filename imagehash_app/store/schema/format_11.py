"""Format 11: what a duplicate leaves to its keeper."""

_DUPLICATES = """
-- What was remembered under the old rules is not trusted.
DELETE FROM comparisons WHERE topic LIKE 'same/%';
DROP TABLE holdings;

-- What a content holds that its duplicate might lack, as JSON, and the version of its reader.
CREATE TABLE inventories (
    content_id INTEGER PRIMARY KEY REFERENCES contents ON DELETE CASCADE,
    version INTEGER NOT NULL,
    inventory TEXT NOT NULL
);

-- The folders of a picture's trashed duplicates. Words find it by them, but they are no labels.
CREATE TABLE former_folders (
    digest BLOB NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (digest, name)
) WITHOUT ROWID;
CREATE INDEX former_folders_by_name ON former_folders (name);
"""

SCRIPT = _DUPLICATES
