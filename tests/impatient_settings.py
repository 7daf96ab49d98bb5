"""Settings in which Redis gives a message out again after one second."""

from tests.server_settings import *  # noqa: F403

REDIS_VISIBILITY_SECONDS = 1
