"""An annotation session: a person, a text, and a model that learns from the one about the other."""
