"""Cutting words into morphs and glossing each."""
