"""What Plait keeps between runs. The SQL is the subset that SQLite and PostgreSQL share."""
