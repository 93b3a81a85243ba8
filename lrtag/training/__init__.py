"""From annotation, raw text and translations to a model."""
