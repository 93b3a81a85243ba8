"""Zennaki, Semmar and Besacier (2016): the co-occurrence code, the Elman network and TnT."""
