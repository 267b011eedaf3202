"""Reads a course's download and roster, and writes its marks and feedback."""
