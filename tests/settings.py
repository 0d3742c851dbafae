"""The product's own settings, in a throwaway home and with nothing from the developer's environment."""

import atexit
import os
import shutil
import tempfile

for name in set(os.environ) - {"GLYPHLAB_TEST_DATA"}:
    if name.startswith(("GLYPHLAB_", "DATABASE_URL", "REDIS_URL", "EMAIL_URL")):
        del os.environ[name]
os.environ["GLYPHLAB_HOME"] = tempfile.mkdtemp(prefix="glyphlab-tests-")
atexit.register(shutil.rmtree, os.environ["GLYPHLAB_HOME"], ignore_errors=True)
# With more threads torch would bind this process, and every server that it starts, to one core.
os.environ["OMP_NUM_THREADS"] = "1"

from glyphlab.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or each test client would index the static files anew
