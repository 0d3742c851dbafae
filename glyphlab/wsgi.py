from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from granian.utils.proxies import wrap_wsgi_with_proxy_headers

from glyphlab.warming import warm_up_soon

# It reads X-Forwarded-For from the right, and only as far as our own proxies wrote it.
application = wrap_wsgi_with_proxy_headers(get_wsgi_application(), settings.TRUSTED_PROXIES)
get_resolver().check()  # import every view now, so that the first visitor does not wait for it
warm_up_soon()
