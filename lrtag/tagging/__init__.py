"""Opening a model of any kind, and running it over a file."""
