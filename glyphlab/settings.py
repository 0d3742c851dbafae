"""Every setting. The defaults need no server; environment variables choose production services."""

import os
from pathlib import Path
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from glyphlab import variables
from glyphlab.cores import spread_torch_threads
from glyphlab.garbage import collect_less_often
from glyphlab.home import prepare_home, secret_key
from glyphlab.storage.choosing import chosen_store

spread_torch_threads()
collect_less_often()
env = environ.Env()
HOME = prepare_home()
_package = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
_assets = _package if (_package / "templates").is_dir() else _package.parent

SECRET_KEY = os.environ.get("GLYPHLAB_SECRET_KEY") or secret_key(HOME)  # `env` takes a leading $ for a variable
DEBUG = env.bool("GLYPHLAB_DEBUG", False)
PUBLIC_URL = variables.site_address("GLYPHLAB_PUBLIC_URL")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *variables.listed("GLYPHLAB_ALLOWED_HOSTS")]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = PUBLIC_URL.startswith("https://")
if SECURE_SSL_REDIRECT:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_HSTS_SECONDS = variables.whole_number("GLYPHLAB_HSTS_DAYS", 30) * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True  # browsers preload nothing shorter than a year
CSRF_FAILURE_VIEW = "glyphlab.views.errors.stale_form"
TRUSTED_PROXIES = variables.listed("GLYPHLAB_TRUSTED_PROXIES")
JOINS_PER_HOUR = variables.whole_number("GLYPHLAB_JOINS_PER_HOUR", 300)
WEB_PROCESSES = variables.whole_number("GLYPHLAB_WEB_PROCESSES", min(os.cpu_count() or 1, 4), least=1)

GLYPHLAB_APPS = ["glyphlab", "crowd", "annotation", "training", "visual"]
INSTALLED_APPS = [
    *GLYPHLAB_APPS,
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    *(["glyphlab.proxy.assume_https"] if SECURE_SSL_REDIRECT else []),
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "glyphlab.logs.log_requests",
    "glyphlab.security.content_security_policy",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "glyphlab.confirming.confirmations",
    "glyphlab.audit.recording.audit_trail",
]
ROOT_URLCONF = "glyphlab.urls"
FORM_RENDERER = "glyphlab.forms.Renderer"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.i18n",
                "django.templatetags.static",
                "glyphlab.templatetags.dashboard",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

_database_example = "postgres://USER:PASSWORD@HOST/NAME"
if variables.service_address("DATABASE_URL", _database_example):
    DATABASES = {"default": env.db("DATABASE_URL")}
else:
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "glyphlab.sqlite3"}}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"] == "django.db.backends.sqlite3":
    DATABASES["default"]["OPTIONS"] = {
        # SQLite ignores select_for_update, so every transaction takes the write lock at its start.
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        # FULL: a judgment is on disk before it is acknowledged.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA cache_size=-32000",
    }
elif DATABASES["default"]["ENGINE"] == "django.db.backends.postgresql":
    # Without these, a process whose database host has vanished would wait for a quarter of an hour.
    _patience = {"connect_timeout": 10, "keepalives_idle": 30, "keepalives_interval": 10, "tcp_user_timeout": 60_000}
    DATABASES["default"]["OPTIONS"] = _patience | DATABASES["default"].get("OPTIONS", {})
else:
    raise ImproperlyConfigured(f"Write DATABASE_URL as {_database_example}.")
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

IMPORTED_AHEAD = ["visual.rating.reporting.rating_report", "visual.rating.instructions.examples"]  # SciPy, OpenCV

# Slots that `annotation` owns and `training` fills.
SIGN_GUESSER = "training.guessing"
PREDICTION_TABLES = "training.exporting.write_prediction_tables"

REDIS_URL = variables.service_address("REDIS_URL", "redis://:PASSWORD@HOST:6379/0")
CELERY_BROKER_URL = REDIS_URL or "filesystem://localhost//"
if not REDIS_URL:
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        **dict.fromkeys(["data_folder_in", "data_folder_out", "control_folder"], str(HOME / "broker")),
        "polling_interval": 0.25,
    }
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False  # the sweep sends again, so a request need not wait for a broker that is down
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BROKER_CONNECTION_MAX_RETRIES = None

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["glyphlab.api.authentication.ProjectToken"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "glyphlab.api.authentication.handle_error",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Glyphlab",
    "VERSION": "1",
    "DESCRIPTION": "What the dashboard does, for scripts. Long work answers 202 with a job to poll.",
    "SERVE_INCLUDE_SCHEMA": False,
    "POSTPROCESSING_HOOKS": [],  # its one hook renames enumerations, and warns when two share a field's name
}

MEDIA_ROOT = HOME / "media"
STORAGES = {
    "default": chosen_store(),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
DATA_UPLOAD_MAX_NUMBER_FILES = 900  # each is held open while a request is read, and 1,024 is a common limit for that
IIIF_PRIVATE_HOSTS = variables.listed("GLYPHLAB_IIIF_PRIVATE_HOSTS")
STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
WHITENOISE_USE_FINDERS = True  # no collectstatic step
WHITENOISE_MAX_AGE = 0  # names carry no hash, so browsers must ask whether a file has changed

AUTH_USER_MODEL = "glyphlab.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "projects"
PASSWORD_RESET_TIMEOUT = 24 * 3600  # the life of a sign-in link

SENDS_EMAIL = bool(variables.service_address("EMAIL_URL", "smtp+tls://USER:PASSWORD@HOST:587"))
if SENDS_EMAIL:
    vars().update(env.email("EMAIL_URL"))
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = variables.text("GLYPHLAB_EMAIL_FROM", "glyphlab@localhost")

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("es", "Español")]
LOCALE_PATHS = [_package / "locale"]
TIME_ZONE = variables.text("GLYPHLAB_TIME_ZONE", "UTC")

_log_level = variables.text("GLYPHLAB_LOG_LEVEL", "warning").upper()
if _log_level not in ("INFO", "WARNING", "ERROR"):
    raise ImproperlyConfigured("GLYPHLAB_LOG_LEVEL is info, warning or error.")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"structured": {"()": "glyphlab.logs.Formatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "structured"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},  # libraries' lower levels quote addresses and data
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "_granian": {"level": "ERROR"},
        **{app: {"level": _log_level} for app in GLYPHLAB_APPS},
    },
}
