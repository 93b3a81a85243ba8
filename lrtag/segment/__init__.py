"""Words and sentences from running text."""
