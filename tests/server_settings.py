"""Settings of the processes that tests start: the real ones, with passwords quick to hash."""

from annotator.settings import *  # noqa: F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
