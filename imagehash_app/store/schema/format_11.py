"""Format 11: the user's work as changes on top of what is derived, a record of the trash, and
the ledger of passes."""

import json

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

CREATE TABLE trashed (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time INTEGER NOT NULL DEFAULT (strftime('%s', 'now')),
    path BLOB NOT NULL,
    digest BLOB NOT NULL,
    keeper BLOB,  -- Its path then.
    is_moving INTEGER NOT NULL,  -- If a kill leaves it so, all its files are brought back.
    details TEXT NOT NULL  -- JSON: each file's place in the trash, and what the keeper was handed.
);
CREATE INDEX trashed_moving ON trashed (id) WHERE is_moving;
"""

_LABELS = """
-- Derived labels that the user took off. Until now, setting any label hid them all.
CREATE TABLE removed_labels (
    content_id INTEGER NOT NULL REFERENCES contents ON DELETE CASCADE,
    label TEXT NOT NULL,
    PRIMARY KEY (content_id, label)
) WITHOUT ROWID;
INSERT INTO removed_labels
    SELECT content_id, label FROM own_labelled CROSS JOIN files USING (content_id)
    CROSS JOIN folders ON folders.id = folder_id WHERE label NOT NULL
    UNION SELECT content_id, label FROM own_labelled CROSS JOIN files USING (content_id)
    CROSS JOIN keywords ON file_id = files.id
    EXCEPT SELECT content_id, label FROM own_labels;

DROP VIEW image_labels;
DROP TRIGGER labelled_file_deleted;
DROP TRIGGER labelled_file_replaced;
DROP TRIGGER collected_file_deleted;
DROP TRIGGER collected_file_replaced;
CREATE TEMP TABLE added AS SELECT * FROM own_labels;
DROP TABLE own_labels;
DROP TABLE own_labelled;
CREATE TABLE own_labels (
    content_id INTEGER NOT NULL REFERENCES contents ON DELETE CASCADE,
    label TEXT NOT NULL,
    PRIMARY KEY (content_id, label)
) WITHOUT ROWID;
INSERT INTO own_labels SELECT * FROM added;
DROP TABLE added;
CREATE INDEX own_labels_by_label ON own_labels (label);
CREATE INDEX removed_labels_by_label ON removed_labels (label);

CREATE VIEW derived_labels AS
    SELECT content_id, label FROM images JOIN folders ON folders.id = folder_id WHERE label NOT NULL
    UNION ALL
    SELECT content_id, label FROM images CROSS JOIN keywords ON file_id = images.id
    WHERE NOT EXISTS (SELECT 1 FROM settings WHERE name = 'keyword_labels' AND NOT value);

-- No pair of image and label appears twice.
CREATE VIEW image_labels AS
    SELECT images.id AS image_id, content_id, label, 'user' AS source
    FROM own_labels JOIN images USING (content_id)
    UNION ALL
    SELECT images.id, content_id, label, 'folder'
    FROM images JOIN folders ON folders.id = folder_id WHERE label NOT NULL AND {}
    UNION ALL
    SELECT file_id, content_id, keywords.label, 'keyword'
    FROM keywords CROSS JOIN images ON images.id = file_id
    CROSS JOIN folders ON folders.id = folder_id
    WHERE keywords.label IS NOT folders.label AND {}
        AND NOT EXISTS (SELECT 1 FROM settings WHERE name = 'keyword_labels' AND NOT value);
"""


def _is_left_alone(label: str) -> str:
    return " AND ".join(
        f"NOT EXISTS (SELECT 1 FROM {table} AS own "
        f"WHERE own.content_id = images.content_id AND own.label = {label})"
        for table in ("own_labels", "removed_labels")
    )


_PEOPLE = """
-- A face's centre and size are fractions of the upright picture. The last four columns are derived
-- from the vectors and the answers, and a group's id is the least of its faces'.
CREATE TABLE faces (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    content_id INTEGER NOT NULL REFERENCES contents ON DELETE CASCADE,
    x REAL NOT NULL, y REAL NOT NULL, width REAL NOT NULL, height REAL NOT NULL,
    quality REAL NOT NULL,
    vector BLOB NOT NULL,
    group_id INTEGER,
    person TEXT,
    standing TEXT,
    is_confirmed INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX faces_by_content ON faces (content_id);
CREATE INDEX faces_by_group ON faces (group_id, content_id, quality, person, standing);
CREATE INDEX named_faces ON faces (person, content_id) WHERE standing = 'named';

CREATE TABLE portraits (face_id INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE, jpeg BLOB);

-- That the face at this place is a person, or is not.
CREATE TABLE face_answers (
    content_id INTEGER NOT NULL REFERENCES contents ON DELETE CASCADE,
    x REAL NOT NULL, y REAL NOT NULL, width REAL NOT NULL, height REAL NOT NULL,
    person TEXT NOT NULL,  -- A name, or a random key.
    standing TEXT NOT NULL,  -- 'named', 'unnamed' or 'hidden'.
    is_them INTEGER NOT NULL,
    vector BLOB NOT NULL DEFAULT x'',
    version TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (content_id, x, y, person)
) WITHOUT ROWID;
"""

_TEXT = """
-- The text in a picture, and its lines' corners as float32 fractions of the upright picture.
CREATE TABLE writings (
    content_id INTEGER PRIMARY KEY REFERENCES contents ON DELETE CASCADE,
    text TEXT NOT NULL,
    corners BLOB NOT NULL
);
-- Its rowid is the content's id. The app folds and cuts the text itself: see store/writings.py.
CREATE VIRTUAL TABLE written_words USING fts5(words, tails, tokenize = 'ascii', columnsize = 0);
CREATE TRIGGER writing_deleted AFTER DELETE ON writings
BEGIN DELETE FROM written_words WHERE rowid = old.content_id; END;
"""

_WORK = """
-- What the user says of a picture, on top of what its files say.
CREATE TABLE opinions (
    content_id INTEGER NOT NULL REFERENCES contents ON DELETE CASCADE,
    name TEXT NOT NULL,  -- 'favourite', 'rating' or 'hidden'.
    value INTEGER NOT NULL,
    PRIMARY KEY (content_id, name)
) WITHOUT ROWID;
CREATE INDEX opinions_by_value ON opinions (name, value);

-- The contents that the user has worked on. One that is away may be known by its digest alone.
CREATE VIEW worked_on AS
    SELECT content_id FROM own_labels
    UNION ALL SELECT content_id FROM removed_labels
    UNION ALL SELECT content_id FROM rejected_suggestions
    UNION ALL SELECT content_id FROM opinions
    UNION ALL SELECT content_id FROM face_answers
    UNION ALL SELECT contents.id FROM contents JOIN collected USING (digest)
    UNION ALL SELECT contents.id FROM contents JOIN former_folders USING (digest);

-- An editor may be saving a new version under this name.
CREATE TRIGGER worked_on_file_deleted AFTER DELETE ON files
WHEN EXISTS (SELECT 1 FROM worked_on WHERE content_id = old.content_id)
BEGIN INSERT INTO vacated (folder_id, name, content_id)
    VALUES (old.folder_id, old.name, old.content_id); END;

CREATE TRIGGER worked_on_file_replaced AFTER UPDATE OF content_id ON files
WHEN old.content_id != new.content_id
    AND EXISTS (SELECT 1 FROM worked_on WHERE content_id = old.content_id)
BEGIN INSERT INTO vacated (folder_id, name, content_id)
    VALUES (old.folder_id, old.name, old.content_id); END;

-- Exclusions and protections whose root is not in the library now.
CREATE TABLE dormant_choices (
    kind TEXT NOT NULL,  -- The table that it returns to.
    root BLOB NOT NULL,
    path BLOB NOT NULL,
    signature TEXT,
    PRIMARY KEY (kind, root, path)
) WITHOUT ROWID;

ALTER TABLE exclusions RENAME COLUMN landmarks TO signature;
ALTER TABLE protections RENAME COLUMN landmarks TO signature;

-- A folder was recognised by the names of its files, which an excluded one must not leave here.
UPDATE exclusions SET signature = with_hashed_names(signature);
UPDATE protections SET signature = with_hashed_names(signature);

-- The contents up to this one have been compared with those that are missed.
INSERT OR REPLACE INTO settings SELECT 'followed_up_to', coalesce(max(id), 0) FROM contents;
-- Rises with every change to the user's work, so that a backup is made only when it is due.
INSERT OR REPLACE INTO settings SELECT 'work_revision', count(*) FROM roots;
"""

_LEDGER = """
CREATE TABLE ledger (
    content_id INTEGER NOT NULL REFERENCES contents ON DELETE CASCADE,
    part INTEGER NOT NULL,  -- 0, or the second at which a segment of a video starts.
    pass TEXT NOT NULL,
    version TEXT NOT NULL,
    outcome TEXT NOT NULL,  -- 'done', 'again' or 'failed'.
    reason TEXT,
    PRIMARY KEY (content_id, part, pass)
) WITHOUT ROWID;
CREATE INDEX ledger_unfinished ON ledger (pass) WHERE outcome != 'done';

-- The table coverage also counts the images that each pass has done, under 'pass/version'.
CREATE TRIGGER pass_covers AFTER INSERT ON ledger WHEN new.outcome = 'done'
BEGIN INSERT INTO coverage
    SELECT new.pass || '/' || new.version, count(*) FROM images WHERE content_id = new.content_id
    ON CONFLICT (descriptor_key) DO UPDATE SET images = images + excluded.images; END;
CREATE TRIGGER pass_uncovers AFTER DELETE ON ledger WHEN old.outcome = 'done'
BEGIN UPDATE coverage
    SET images = images - (SELECT count(*) FROM images WHERE content_id = old.content_id)
    WHERE descriptor_key = old.pass || '/' || old.version; END;

DROP INDEX unreached_fingerprints;
DELETE FROM fingerprints WHERE codes = x'';
INSERT INTO ledger
    SELECT content_id, 0, 'copies', '1', 'done', NULL FROM fingerprints
    UNION ALL SELECT content_id, 0, 'redraw', '1', 'again', NULL FROM outdated
    UNION ALL SELECT id, 0, 'colours', '1', 'again', NULL FROM contents WHERE colour NOT NULL
    UNION ALL SELECT video_id, CAST(start AS INTEGER), 'videos', '1', 'again', NULL
    FROM stretches;
DROP TABLE outdated;
DROP TABLE stretches;
INSERT INTO settings SELECT value, 'on' FROM settings WHERE name = 'subjects' AND value = 'paused';
UPDATE settings SET value = 'on' WHERE name = 'subjects' AND value = 'paused';
DELETE FROM settings WHERE name = 'palettes_tried';

-- A vector is now stored together with its codes. One that lacks them is made again.
DELETE FROM vectors WHERE EXISTS (
    SELECT 1 FROM (SELECT value AS ids FROM settings WHERE name GLOB 'published*')
    CROSS JOIN json_each(ids) AS published
    CROSS JOIN models ON models.id = published.value
    WHERE models.descriptor_key = vectors.descriptor_key
    AND NOT EXISTS (SELECT 1 FROM codes
        WHERE model_id = models.id AND view = 0 AND codes.content_id = vectors.content_id)
);
""" + "".join(
    f"""CREATE TRIGGER passed_{name} AFTER {event} ON files
    WHEN {row}.content_id NOT NULL AND {row}.problem IS NULL
    BEGIN UPDATE coverage SET images = images {step} WHERE descriptor_key IN (
        SELECT pass || '/' || version FROM ledger
        WHERE content_id = {row}.content_id AND outcome = 'done'); END;\n"""
    for name, event, row, step in (
        ("inserted", "INSERT", "new", "+ 1"),
        ("arrived", "UPDATE OF content_id, problem", "new", "+ 1"),
        ("left", "UPDATE OF content_id, problem", "old", "- 1"),
        ("deleted", "DELETE", "old", "- 1"),
    )
)

_SEARCHES = """
-- A saved search's flat filters become a tree of conditions.
UPDATE saved_searches SET question = with_condition(question);

-- Names are sorted by the same folding that searches use.
UPDATE files SET name_key = name_key(name) WHERE name_key != name_key(name);
"""

_WHEN_WHERE_AND_WHO = """
-- Minutes east of UTC, if known; the fraction of the second; and, where only that was known, the
-- moment in UTC. Its date then has the zone of the photos beside it, or of this computer.
ALTER TABLE files ADD COLUMN zone INTEGER;
ALTER TABLE files ADD COLUMN milliseconds INTEGER NOT NULL DEFAULT 0;
ALTER TABLE files ADD COLUMN utc_at INTEGER;
ALTER TABLE files ADD COLUMN latitude REAL;
ALTER TABLE files ADD COLUMN longitude REAL;
ALTER TABLE files ADD COLUMN place_id INTEGER;
-- By Google Takeout.
ALTER TABLE files ADD COLUMN is_favourite INTEGER NOT NULL DEFAULT 0;
DROP INDEX images_in_order;
CREATE INDEX images_in_order
ON files (name_key, folder_id, dated_at, zone, milliseconds, mtime_ns, size)
WHERE content_id IS NOT NULL AND problem IS NULL;
CREATE INDEX files_by_place ON files (place_id, problem) WHERE place_id NOT NULL;
CREATE INDEX files_in_utc ON files (folder_id) WHERE utc_at NOT NULL;
CREATE INDEX favourite_files ON files (id) WHERE is_favourite;
CREATE INDEX southern_files ON files (id) WHERE latitude < 0;
CREATE INDEX contents_by_camera ON contents (camera) WHERE camera != '';
CREATE INDEX raw_contents ON contents (id) WHERE format = 'RAW';
CREATE INDEX upright_pngs ON contents (width, height) WHERE format = 'PNG' AND width < height;
CREATE INDEX long_contents ON contents (id) WHERE max(width, height) >= 2 * min(width, height);
CREATE INDEX rated_files ON files (rating) WHERE rating;

CREATE TABLE places (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    town TEXT NOT NULL,
    region TEXT NOT NULL,
    country TEXT NOT NULL,  -- ISO 3166-1.
    names TEXT NOT NULL,  -- A line for each that finds it.
    UNIQUE (country, region, town, names)
);

-- The people that other programs have named. A face's centre and size are fractions of the
-- upright picture.
CREATE TABLE written_people (
    file_id INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    name TEXT NOT NULL,
    x REAL, y REAL, width REAL, height REAL,
    PRIMARY KEY (file_id, name)
) WITHOUT ROWID;
CREATE INDEX written_people_by_name ON written_people (name);

-- Further words that find a file, and are not shown: the parents of its keywords.
ALTER TABLE captions ADD COLUMN terms TEXT NOT NULL DEFAULT '';

DROP TABLE namesakes;
CREATE TABLE namesakes (
    size INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    is_live INTEGER NOT NULL,
    PRIMARY KEY (size, checksum)
) WITHOUT ROWID;

-- The next scan reads every file's metadata again.
UPDATE files SET sidecars = NULL;
"""

_WORK_TABLES = (
    *("own_labels", "removed_labels", "rejected_suggestions", "label_renames", "collections"),
    *("collected", "saved_searches", "not_duplicates", "former_folders", "opinions"),
    "face_answers",
    *("roots", "exclusions", "protections", "dormant_choices"),
)

SCRIPT = (
    _DUPLICATES
    + _LABELS.format(*map(_is_left_alone, ("folders.label", "keywords.label")))
    + _PEOPLE
    + _TEXT
    + _WORK
    + _LEDGER
    + _SEARCHES
    + _WHEN_WHERE_AND_WHO
    + "".join(
        f"""CREATE TRIGGER {table}_{event} AFTER {event} ON {table}
        BEGIN UPDATE settings SET value = value + 1 WHERE name = 'work_revision'; END;\n"""
        for table in _WORK_TABLES
        for event in ("insert", "update", "delete")
    )
)


def with_condition(question: str) -> str:
    parts = json.loads(question)
    leaves = [{"field": name, "value": value} for name, value in parts.pop("filters").items()]
    return json.dumps(parts | {"condition": {"and": leaves}})
