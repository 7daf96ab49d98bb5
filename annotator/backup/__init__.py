"""A whole site in one file, which any database and any later version can take in."""
