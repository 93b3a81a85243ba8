"""Training the glosser."""
