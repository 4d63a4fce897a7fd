-- `flow` is a file's real path, or else a name. `account` is empty when there is none.

CREATE TABLE turns (
    -- The run, and the agent's activation in it.
    id TEXT PRIMARY KEY,
    flow TEXT NOT NULL,
    node TEXT NOT NULL,
    account TEXT NOT NULL,
    session TEXT NOT NULL,
    number BIGINT NOT NULL,
    run TEXT NOT NULL,
    ended DOUBLE PRECISION NOT NULL,
    -- JSON: the input, any tool calls and their results, and the answer.
    messages BYTEA NOT NULL
);

CREATE INDEX turns_in_order ON turns (flow, account, session, node, number);

CREATE TABLE memories (
    flow TEXT NOT NULL,
    node TEXT NOT NULL,
    account TEXT NOT NULL,
    id TEXT NOT NULL,
    text TEXT NOT NULL,
    importance BIGINT NOT NULL,
    saved DOUBLE PRECISION NOT NULL,
    vector BYTEA,
    PRIMARY KEY (flow, account, node, id)
);

CREATE TABLE revisions (
    flow TEXT NOT NULL,
    node TEXT NOT NULL,
    account TEXT NOT NULL,
    number BIGINT NOT NULL,
    text TEXT NOT NULL,
    run TEXT NOT NULL,
    saved DOUBLE PRECISION NOT NULL,
    active BOOLEAN NOT NULL,
    PRIMARY KEY (flow, account, node, number)
);

CREATE TABLE sparks (
    -- The run, and the tool call in it, that started the spark.
    id TEXT PRIMARY KEY,
    flow TEXT NOT NULL,
    node TEXT NOT NULL,
    account TEXT NOT NULL,
    session TEXT NOT NULL,
    parent TEXT NOT NULL,
    task TEXT NOT NULL,
    -- Dollars of the parent's budget: those set aside for it, and at its end those it spent.
    dollars DOUBLE PRECISION NOT NULL,
    started DOUBLE PRECISION NOT NULL,
    expires_after DOUBLE PRECISION NOT NULL,
    driver TEXT NOT NULL,
    ended DOUBLE PRECISION,
    status TEXT NOT NULL DEFAULT 'running',
    result TEXT NOT NULL DEFAULT '',
    -- The run that was handed the result.
    receiver TEXT
);

CREATE INDEX sparks_by_character ON sparks (flow, account, node, started);
CREATE INDEX sparks_by_parent ON sparks (parent);
