"""Sentences, fields and corpora in memory."""
