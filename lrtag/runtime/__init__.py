"""Threads, progress and compiled kernels."""
