"""Wifaq, doccano and Label Studio on loopback, each started fresh and driven through its API."""
