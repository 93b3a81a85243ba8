"""The page of `lrtag annotate`, and the local server behind it."""
