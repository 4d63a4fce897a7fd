CREATE TABLE accounts (
    name TEXT PRIMARY KEY,
    approver BOOLEAN NOT NULL,
    max_runs BIGINT NOT NULL,
    -- Requests a minute. 0 is no limit.
    rate BIGINT NOT NULL,
    max_request_bytes BIGINT NOT NULL,
    created DOUBLE PRECISION NOT NULL
);

-- Keys and links are kept as their SHA-256 digests. Revoking one deletes its row.
CREATE TABLE account_keys (
    digest TEXT PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    account TEXT NOT NULL,
    created DOUBLE PRECISION NOT NULL
);

CREATE TABLE links (
    digest TEXT PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    account TEXT NOT NULL,
    flow TEXT NOT NULL,
    -- Messages a minute, from all its visitors together.
    rate BIGINT NOT NULL,
    created DOUBLE PRECISION NOT NULL
);

-- The runs that a server has accepted, and so must see through.
CREATE TABLE served_runs (
    run TEXT PRIMARY KEY,
    -- Whose it is: an account, a visitor to one of its links, or '' for a trigger.
    owner TEXT NOT NULL,
    account TEXT NOT NULL,
    flow TEXT NOT NULL,
    session TEXT,
    accepted DOUBLE PRECISION NOT NULL,
    idempotency_key TEXT,
    -- A digest of the request that brought the key.
    request TEXT,
    -- A server that was shutting down stopped it, for another to go on with.
    suspended BOOLEAN NOT NULL DEFAULT FALSE,
    crashes BIGINT NOT NULL DEFAULT 0
);

CREATE INDEX served_runs_by_owner ON served_runs (owner, accepted);
CREATE UNIQUE INDEX served_runs_by_key ON served_runs (owner, idempotency_key)
    WHERE idempotency_key IS NOT NULL;
CREATE INDEX served_runs_suspended ON served_runs (accepted) WHERE suspended;
CREATE INDEX runs_unfinished ON runs (status) WHERE status = 'running' OR status = 'waiting';

-- Each schedule has been dealt with up to the time `reached`.
CREATE TABLE schedules (
    flow TEXT PRIMARY KEY,
    timetable TEXT NOT NULL,
    reached DOUBLE PRECISION NOT NULL
);
