"""Opening a site from the command line."""

import gc
import os
from pathlib import Path

from annotator.errors import Refusal, Unavailable
from annotator.home import create_home, create_private_file, home_lock

SHARED_SERVICES = (
    "DATABASE_URL",
    "REDIS_URL",
    "WIFAQ_PUBLIC_URL",
    "WIFAQ_SECRET_KEY",
    "WIFAQ_SETTINGS_MODULE",
)


def open_site(home: Path | None = None) -> None:
    """Sets Django up, and creates or migrates the database if it has to. Import models after it.

    With `home`, the site is the one in that folder and shares nothing with the usual one.
    """
    import django
    from django.conf import settings
    from django.core.exceptions import ImproperlyConfigured
    from django.db import OperationalError

    if home is not None:
        os.environ["WIFAQ_HOME"] = str(home.resolve())
        for name in SHARED_SERVICES:
            os.environ.pop(name, None)
    if not settings.configured:  # another project's settings may be named in the shell
        module = os.environ.get("WIFAQ_SETTINGS_MODULE") or "annotator.settings"
        os.environ["DJANGO_SETTINGS_MODULE"] = module
    try:
        django.setup()
    except (ImproperlyConfigured, ValueError) as error:
        raise Refusal(f"A setting is wrong: {error}") from error
    create_home()
    if not os.environ.get("DATABASE_URL"):
        create_private_file("wifaq.sqlite3")
    try:
        with home_lock("migrate"):
            _migrate()
    except OperationalError as error:
        raise Unavailable(f"Cannot open the database: {error}") from error
    gc.freeze()  # or bulk work spends a fifth of its time searching Django's modules for cycles


def _migrate() -> None:
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connection)
    loader = executor.loader
    unknown = loader.applied_migrations.keys() - loader.disk_migrations.keys()
    if any(app in loader.migrated_apps for app, _name in unknown):
        raise Refusal("This database was made by a newer Wifaq. Upgrade Wifaq to open it.")
    if executor.migration_plan(loader.graph.leaf_nodes()):
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
