"""Word vectors learned from raw text."""
