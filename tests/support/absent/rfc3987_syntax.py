"""Hides an optional check of jsonschema's, which adds over a second to each import of it."""

raise ImportError(__name__)
