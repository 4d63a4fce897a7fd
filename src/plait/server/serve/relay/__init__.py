"""Lends this server's models to accounts, against their credits."""
