"""What can be said about a word from its spelling."""
