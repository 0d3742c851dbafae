"""The product's own settings, in a throwaway home and with nothing from the developer's environment."""

import atexit
import os
import shutil
import tempfile

from tests.support import servers

for name in list(os.environ):
    if name.startswith(("GLYPHLAB_", "DATABASE_URL", "REDIS_URL", "EMAIL_URL")) and "_TEST_" not in name:
        del os.environ[name]
os.environ["GLYPHLAB_HOME"] = tempfile.mkdtemp(prefix="glyphlab-tests-")
atexit.register(shutil.rmtree, os.environ["GLYPHLAB_HOME"], ignore_errors=True)
# With more threads torch would bind this process, and every server that it starts, to one core.
os.environ["OMP_NUM_THREADS"] = "1"
if servers.PRODUCTION:
    os.environ.update(DATABASE_URL=f"{servers.POSTGRESQL}/glyphlab", REDIS_URL=f"{servers.REDIS}/0")

from glyphlab.settings import *  # noqa: E402, F403

for name in ("DATABASE_URL", "REDIS_URL"):
    os.environ.pop(name, None)  # each installation that a test makes gets its own

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or each test client would index the static files anew
