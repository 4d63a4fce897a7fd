-- Runs that another process has asked to stop. Their drivers look here.
CREATE TABLE stops (run TEXT PRIMARY KEY);
