"""Keeps the SQLite file of a tournament or a ladder. All the SQL is in this folder."""
