CREATE TABLE saved (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE imports (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    data BLOB,
    rules TEXT,
    seat INTEGER
);
