-- Each version of a flow that has run, kept once.
CREATE TABLE flows (
    digest TEXT PRIMARY KEY,
    sources BYTEA NOT NULL
);

CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    path TEXT,
    name TEXT NOT NULL,
    digest TEXT NOT NULL,
    message TEXT NOT NULL,
    status TEXT NOT NULL,
    reason TEXT,
    started DOUBLE PRECISION NOT NULL,
    ended DOUBLE PRECISION,
    input_tokens BIGINT NOT NULL DEFAULT 0,
    output_tokens BIGINT NOT NULL DEFAULT 0,
    cost_usd DOUBLE PRECISION,
    -- The process that drives the run, while one does.
    driver TEXT,
    options BYTEA NOT NULL
);

CREATE INDEX runs_by_start ON runs (started);

-- A page is all that a run wrote between two commits: two JSON arrays.
CREATE TABLE journal (
    run TEXT NOT NULL,
    page BIGINT NOT NULL,
    steps BYTEA NOT NULL,
    events BYTEA NOT NULL,
    PRIMARY KEY (run, page)
);
