"""Lemmas: remembered for the words of the gold, and made by learned edits for all others."""
