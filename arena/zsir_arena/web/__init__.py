"""The pages, the JSON API, and a person's seat at the table."""
