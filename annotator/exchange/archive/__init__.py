"""A whole project in one file, to carry it to another site."""
