"""The rules by which models of format version 1 split text. They must never change."""
