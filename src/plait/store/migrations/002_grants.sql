-- What a person has allowed a flow for good.
CREATE TABLE grants (
    id TEXT PRIMARY KEY,
    flow TEXT NOT NULL,
    granted DOUBLE PRECISION NOT NULL,
    -- JSON: the tool, its effects, and any narrowing.
    permit BYTEA NOT NULL,
    -- JSON: the digest of each file of the flow, by path.
    files BYTEA NOT NULL
);

CREATE INDEX grants_by_flow ON grants (flow);
