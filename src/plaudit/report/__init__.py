"""Finished numbers as HTML pages."""
