"""Arabic text handling, file formats, the tagger and scoring. Knows nothing of the site."""
