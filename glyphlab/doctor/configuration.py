"""Settings that are unsafe, or that do not go together."""

import os
from collections.abc import Iterator

from django.conf import settings
from django.core import checks

from glyphlab.doctor import Finding, ok, problem, warning


def configuration() -> Iterator[Finding]:
    url = settings.PUBLIC_URL
    if settings.DEBUG:
        yield (problem if url else warning)("Error pages show the code and its data.", "Unset GLYPHLAB_DEBUG.")
    if not url:
        yield ok("There is no public address. For a crowd on the internet, set GLYPHLAB_PUBLIC_URL.")
    elif not settings.SECURE_SSL_REDIRECT:
        yield warning(f"{url} sends passwords and answers unencrypted.", "Put a proxy with HTTPS in front.")
    elif faults := checks.run_checks(tags=[checks.Tags.security], include_deployment_checks=True):
        yield from (warning(str(fault.msg), "See `glyphlab check --deploy`.") for fault in faults)
    else:
        yield ok(f"{url} passes Django's deployment check.")
    if settings.SECURE_SSL_REDIRECT and not settings.TRUSTED_PROXIES:
        yield warning(
            "No proxy is trusted, so all visitors share the rate limits of one address.",
            "Set GLYPHLAB_TRUSTED_PROXIES to the proxy's address.",
        )
    if url and os.environ.get("GLYPHLAB_S3_URL") and not os.environ.get("GLYPHLAB_SECRET_KEY"):
        yield warning(
            "The secret key lies in this host's home, so sign-ins from another web host do not hold here.",
            "Give every web host the same GLYPHLAB_SECRET_KEY.",
        )
