"""The Wifaq site. Importing it loads nothing, so that commands on files start quickly."""
