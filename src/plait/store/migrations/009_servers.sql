-- What the servers of one store must agree on, and an index for them.

-- How much of each rate limit has been used: the time at which it will all be free again.
CREATE TABLE rates (
    -- An account's name, or a link's id.
    subject TEXT NOT NULL,
    kind TEXT NOT NULL,
    free_at DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (subject, kind)
);

-- The names of the flows that each folder held when it was last served, as a JSON array.
CREATE TABLE shelves (
    folder BYTEA PRIMARY KEY,
    flows BYTEA NOT NULL
);

-- One row: the key with which the relay signs what it hands to callers and later takes back.
CREATE TABLE seal_key (
    one BIGINT PRIMARY KEY,
    secret BYTEA NOT NULL
);

-- An account may have a session for each of its own users, and list the runs of one.
CREATE INDEX served_runs_by_session ON served_runs (owner, session, accepted)
    WHERE session IS NOT NULL;
