"""Every setting. The defaults need no server; environment variables choose production services."""

from pathlib import Path
from urllib.parse import urlsplit

import environ

from glyphlab.cores import spread_torch_threads
from glyphlab.home import prepare_home, secret_key

spread_torch_threads()
env = environ.Env()
HOME = prepare_home()
_package = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
_assets = _package if (_package / "templates").is_dir() else _package.parent

SECRET_KEY = env.str("GLYPHLAB_SECRET_KEY", "") or secret_key(HOME)
DEBUG = env.bool("GLYPHLAB_DEBUG", False)
PUBLIC_URL = env.str("GLYPHLAB_PUBLIC_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("GLYPHLAB_ALLOWED_HOSTS", default=[])]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https://")
CSRF_FAILURE_VIEW = "glyphlab.views.errors.stale_form"
TRUSTED_PROXIES = env.list("GLYPHLAB_TRUSTED_PROXIES", default=[])
JOINS_PER_HOUR = env.int("GLYPHLAB_JOINS_PER_HOUR", 300)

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
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "glyphlab.security.content_security_policy",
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

if env.str("DATABASE_URL", ""):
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
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Slots that `annotation` owns and `training` fills.
SIGN_GUESSER = "training.guessing"
PREDICTION_TABLES = "training.api.prediction_tables"

CELERY_BROKER_URL = env.str("REDIS_URL", "") or "filesystem://localhost//"
if CELERY_BROKER_URL == "filesystem://localhost//":
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        **dict.fromkeys(["data_folder_in", "data_folder_out", "control_folder"], str(HOME / "broker")),
        "polling_interval": 0.25,
    }
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False  # the sweep sends again, so a request need not wait for a broker that is down
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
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
    "default": {"BACKEND": "glyphlab.storage.folder.FolderStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
FILE_UPLOAD_PERMISSIONS = 0o600
DATA_UPLOAD_MAX_NUMBER_FILES = 900  # each is held open while a request is read, and 1,024 is a common limit for that
IIIF_PRIVATE_HOSTS = env.list("GLYPHLAB_IIIF_PRIVATE_HOSTS", default=[])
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

SENDS_EMAIL = bool(env.str("EMAIL_URL", ""))
if SENDS_EMAIL:
    vars().update(env.email("EMAIL_URL"))
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = env.str("GLYPHLAB_EMAIL_FROM", "glyphlab@localhost")

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("es", "Español")]
LOCALE_PATHS = [_package / "locale"]
TIME_ZONE = env.str("GLYPHLAB_TIME_ZONE", "UTC")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
