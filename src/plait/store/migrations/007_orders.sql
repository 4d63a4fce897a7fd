-- The runs that workers owe an end to. A row is written with the run, before Temporal is told.
CREATE TABLE orders (
    run TEXT PRIMARY KEY,
    -- Its workflow's id. A run that goes on after a wait has a new one.
    id TEXT NOT NULL UNIQUE,
    -- When to make sure that Temporal has it.
    due DOUBLE PRECISION NOT NULL,
    -- When the latest attempt began, by Temporal's clock, and how many there have been.
    taken DOUBLE PRECISION NOT NULL DEFAULT 0,
    attempts BIGINT NOT NULL DEFAULT 0,
    -- Someone reads its text as it comes.
    followed BOOLEAN NOT NULL DEFAULT FALSE,
    -- It has put a question to a person.
    asking BOOLEAN NOT NULL DEFAULT FALSE,
    spark TEXT
);

CREATE INDEX orders_by_due ON orders (due);

-- People's answers, on their way to a worker. `asked` is the `seq` of the question's event.
CREATE TABLE answers (
    run TEXT NOT NULL,
    asked BIGINT NOT NULL,
    decision BYTEA NOT NULL,
    PRIMARY KEY (run, asked)
);

-- One row: a random name that keeps this store's work apart from others' in Temporal.
CREATE TABLE cluster (
    one BIGINT PRIMARY KEY,
    name TEXT NOT NULL
);
