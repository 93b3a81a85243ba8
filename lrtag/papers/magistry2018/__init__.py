"""Magistry, Ligozat and Rosset (2018): morphosyntactic embeddings and their taggers."""
