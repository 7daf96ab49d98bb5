"""The sample project that `wifaq demo` serves."""
