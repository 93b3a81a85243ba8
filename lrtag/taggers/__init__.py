"""Taggers, all behind one protocol."""
