"""A course's download, roster, marks and feedback."""
