"""A ladder's pages for people who sign in: entrants and organisers."""
