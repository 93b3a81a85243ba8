"""The two published methods that lrtag implements, a folder for each."""
