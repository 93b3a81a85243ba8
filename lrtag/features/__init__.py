"""What a network sees of a word: its spelling, its vector and its dictionary entry."""
