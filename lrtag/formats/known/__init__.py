"""A module for each format of corpus or lexicon. `lrtag.formats.registry` finds them here."""
