-- Amounts are billionths of a US dollar. An account with no row here is unmetered.
CREATE TABLE credits (
    account TEXT PRIMARY KEY,
    granted BIGINT NOT NULL,
    balance BIGINT NOT NULL,
    -- The part of the balance that calls under way have reserved.
    held BIGINT NOT NULL,
    CHECK (0 <= held AND held <= balance)
);

CREATE TABLE credit_holds (
    id TEXT PRIMARY KEY,
    account TEXT NOT NULL,
    model TEXT NOT NULL,
    amount BIGINT NOT NULL,
    -- What is charged if the process that makes the call dies.
    input_tokens BIGINT NOT NULL,
    input_cost BIGINT NOT NULL,
    driver TEXT NOT NULL
);

CREATE INDEX credit_holds_by_account ON credit_holds (account, driver);

-- What was charged, summed by UTC day, so that the table grows with time and not with calls.
CREATE TABLE credit_usage (
    account TEXT NOT NULL,
    day TEXT NOT NULL,
    model TEXT NOT NULL,
    calls BIGINT NOT NULL,
    input_tokens BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    amount BIGINT NOT NULL,
    PRIMARY KEY (account, day, model)
);
