"""Stands for a later Wifaq: the same site, with one more migration, which changes data."""
