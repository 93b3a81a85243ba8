"""The work around a tagger: choosing words, finding mistakes and running experiments."""
