-- Settings, the game in play, and which models the analyses are by.
CREATE TABLE saved (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

-- What the player gave. `file` is in the inbox folder, or for a watched folder where it lies.
CREATE TABLE imports (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    origin TEXT NOT NULL,
    name TEXT NOT NULL,
    file TEXT NOT NULL,
    rules TEXT,
    seat INTEGER,
    done INTEGER NOT NULL DEFAULT 0,
    games INTEGER NOT NULL DEFAULT 0,
    copies INTEGER NOT NULL DEFAULT 0,
    refused INTEGER NOT NULL DEFAULT 0,
    last_game INTEGER REFERENCES games ON DELETE SET NULL,
    dismissed INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX imports_by_state ON imports (dismissed, done);
CREATE INDEX imports_by_game ON imports (last_game);

CREATE TABLE refusals (
    import INTEGER NOT NULL REFERENCES imports ON DELETE CASCADE,
    source TEXT NOT NULL,
    cause TEXT NOT NULL,
    reason TEXT NOT NULL
);
CREATE INDEX refusals_by_import ON refusals (import);

-- The files of the watched folder that were read, so that a removed game does not come back.
CREATE TABLE watched (
    path TEXT PRIMARY KEY,
    stamp TEXT NOT NULL
);

CREATE TABLE games (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    title TEXT NOT NULL,
    site TEXT NOT NULL,
    date TEXT,
    added TEXT NOT NULL,
    winds INTEGER NOT NULL,
    names TEXT NOT NULL, -- JSON, as are the places, which are null if the log stops early.
    places TEXT NOT NULL,
    seen_from INTEGER,
    one_seat INTEGER NOT NULL,
    chosen_seat INTEGER, -- The player's word for this game alone; -1 is "none of them".
    seat INTEGER, -- The player's, from the four columns above and the names in the settings.
    revision INTEGER NOT NULL DEFAULT 1, -- Rises when the game needs analysing again.
    analysed INTEGER NOT NULL DEFAULT 0, -- The revision that the four columns below are of.
    problem TEXT,
    cost REAL,
    mistakes INTEGER,
    record TEXT -- JSON: what the coach's report sums.
);

-- Two copies of a game, or of a part of it, share at least one key.
CREATE TABLE keys (
    key INTEGER NOT NULL,
    game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    PRIMARY KEY (key, game)
) WITHOUT ROWID;
CREATE INDEX keys_by_game ON keys (game);

-- Each log as it was given, in gzip.
CREATE TABLE logs (
    game INTEGER PRIMARY KEY REFERENCES games ON DELETE CASCADE,
    source TEXT NOT NULL,
    rules TEXT,
    seat INTEGER,
    data BLOB NOT NULL
);

-- Review JSON in gzip. `made_with` names the log, models and objective.
CREATE TABLE reviews (
    game INTEGER PRIMARY KEY REFERENCES games ON DELETE CASCADE,
    made_with TEXT NOT NULL,
    data BLOB NOT NULL
);

-- The costliest moves of each game, in JSON, as the progress page shows them.
CREATE TABLE pictures (
    game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    hand INTEGER NOT NULL,
    step INTEGER NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (game, hand, step)
);

-- A card is a step of a review. It outlives an analysis, and so do its answers.
CREATE TABLE cards (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    seat INTEGER NOT NULL,
    hand INTEGER NOT NULL,
    step INTEGER NOT NULL,
    drill TEXT NOT NULL,
    kind TEXT NOT NULL,
    weight REAL NOT NULL, -- New cards come heaviest first.
    opponent INTEGER,
    current INTEGER NOT NULL DEFAULT 1, -- The latest analysis still asks for it.
    retired INTEGER NOT NULL DEFAULT 0,
    schedule TEXT, -- An FSRS card in JSON; null until the first answer, as is `due`.
    due REAL,
    UNIQUE (game, seat, hand, step, drill)
);

CREATE TABLE answers (
    card INTEGER NOT NULL REFERENCES cards ON DELETE CASCADE,
    time REAL NOT NULL,
    correct INTEGER NOT NULL,
    PRIMARY KEY (card, time)
);
