"""Django's settings, from EARMARK_* environment variables. docs/deployment.md lists them."""

import os
import re
import secrets
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from django.utils.csp import CSP

from earmark.base import EarmarkError

HOME = Path(os.environ.get("EARMARK_HOME") or "~/.earmark").expanduser().absolute()
HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
# librosa needs somewhere to keep compiled code, and a service may have no home folder.
os.environ.setdefault("NUMBA_CACHE_DIR", str(HOME / "compiled"))


def _stored_secret() -> str:
    path = HOME / "secret-key"
    if not path.exists():
        # Linking a finished file lets processes that start together agree on one secret.
        with tempfile.NamedTemporaryFile(dir=HOME) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(48).encode())
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text().strip()


def _cluster_setting(name: str, library: str) -> str:
    value = os.environ.get(name, "")
    if value and not find_spec(library):
        raise EarmarkError(f"{name} needs {library}. Install Earmark with its `cluster` extra.")
    return value


def _number(name: str, default: int) -> int:
    value = os.environ.get(name) or str(default)
    if not value.isdecimal():
        raise EarmarkError(f"{name} must be a whole number, and is '{value}'.")
    return int(value)


def _address(name: str, default: str) -> str:
    return (os.environ.get(name) or default).strip().rstrip("/")


SECRET_KEY = os.environ.get("EARMARK_SECRET_KEY") or _stored_secret()
DEBUG = False
DEMO = os.environ.get("EARMARK_DEMO") == "1"

PUBLIC_URL = os.environ.get("EARMARK_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    if not re.fullmatch(r"https?://[\w.:\[\]-]+", PUBLIC_URL):
        raise EarmarkError(
            f"EARMARK_URL is '{PUBLIC_URL}'. Write it as https://HOST, with no path."
        )
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 86_400
    # HSTS for subdomains, or preloaded, would bind hosts that are not ours.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
# How many proxies in front of the site add to X-Forwarded-For.
PROXIES = _number("EARMARK_PROXIES", int(PUBLIC_URL.startswith("https://")))

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "earmark.jobs",
    "earmark.tasks.search",
    "earmark.collect",
    "earmark.recruit",
    "earmark.accounts",
    "earmark.monitoring",
    "earmark.authoring",
    "earmark.deliverables",
    "earmark.console",
    "earmark.server",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "earmark.http.middleware.ContentPolicy",
    "earmark.http.middleware.Sessions",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "earmark.http.middleware.Logins",
    "earmark.http.middleware.Guard",
    "earmark.http.middleware.Messages",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
PARTICIPANT_PATHS = ("/api/participant/", "/api/media/", "/api/join/")
ROOT_URLCONF = "earmark.server.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.csp",
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

DATABASES: dict[str, Any] = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": HOME / "earmark.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # secure_delete: a withdrawn person's answers must not linger in free pages.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; "
            "PRAGMA secure_delete=ON; PRAGMA journal_size_limit=8000000",
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
        },
    }
}
SQLITE = DATABASES["default"]
if database_url := _cluster_setting("EARMARK_DATABASE_URL", "psycopg"):
    if not database_url.startswith(("postgres://", "postgresql://")):
        raise EarmarkError("Write EARMARK_DATABASE_URL as postgres://USER:PASSWORD@HOST/NAME.")
    DATABASES["default"] = dj_database_url.parse(
        database_url, conn_max_age=None, conn_health_checks=True
    )
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)
# How long a request waits for a lock before it gives 503.
LOCK_WAIT_SECONDS = max(1, _number("EARMARK_LOCK_WAIT", 5))
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MEDIA_ROOT = HOME / "files"
STORAGES: dict[str, Any] = {"default": {"BACKEND": "earmark.storage.disk.DiskStorage"}}
if bucket := _cluster_setting("EARMARK_S3_BUCKET", "storages"):
    if database_url and not os.environ.get("EARMARK_SECRET_KEY"):
        raise EarmarkError("Set EARMARK_SECRET_KEY, to the same long random text on each machine.")
    STORAGES["default"] = {
        "BACKEND": "earmark.storage.bucket.BucketStorage",
        "OPTIONS": {
            "bucket_name": bucket.partition("/")[0],
            "location": bucket.partition("/")[2].strip("/"),
            "endpoint_url": os.environ.get("EARMARK_S3_ENDPOINT") or None,
        },
    }
TIDY_SECONDS = 600
STATIC_URL = "/static/"
STATIC_ROOT = Path(__file__).parent / "bundle"
WHITENOISE_MAX_AGE = 0
WHITENOISE_IMMUTABLE_FILE_TEST = r"/chunk-\w+\.js$"

USE_I18N = False
TIME_ZONE = "UTC"
LOGIN_URL = "console:login"
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 10},
    },
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
DATA_UPLOAD_MAX_MEMORY_SIZE = 2_500_000
MAX_UPLOAD_BYTES = 50 * 10**9

SECURE_CSP = {
    "default-src": [CSP.SELF],
    "style-src": [CSP.SELF, CSP.NONCE],
    "img-src": [CSP.SELF, "blob:", "data:"],
    "media-src": [CSP.SELF, "blob:"],
    "object-src": [CSP.NONE],
    "base-uri": [CSP.NONE],
}

REST_FRAMEWORK = {
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["earmark.http.rest.BoundedJSONParser"],
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "earmark.http.rest.explain_error",
}
SPECTACULAR_SETTINGS = {"TITLE": "Earmark", "VERSION": "1", "OAS_VERSION": "3.1.0"}

REDIS_URL = _cluster_setting("EARMARK_REDIS_URL", "rq")
JOB_SILENCE_SECONDS = max(2, _number("EARMARK_JOB_SILENCE", 20))
# A lone worker runs these beside its other work, so that a pause never waits for a report.
URGENT_JOBS = "earmark.recruit."
# Function -> seconds between the worker's calls of it.
PERIODIC_JOBS = {
    "earmark.collect.allocation.lapse_everywhere": 30,
    "earmark.collect.orphan_files.sweep": 3600,
    "earmark.recruit.sync.sync_everywhere": 30,
    "earmark.monitoring.summaries.refresh_everywhere": 5,
}

PROLIFIC_TOKEN = os.environ.get("EARMARK_PROLIFIC_TOKEN", "").strip()
PROLIFIC_API_URL = _address("EARMARK_PROLIFIC_API_URL", "https://api.prolific.com/api/v1")
PROLIFIC_APP_URL = _address("EARMARK_PROLIFIC_APP_URL", "https://app.prolific.com")
# Amazon's own endpoint has closed, so there is no default.
MTURK_ENDPOINT = _address("EARMARK_MTURK_ENDPOINT", "")
MTURK_KEY_ID = os.environ.get("EARMARK_MTURK_KEY_ID", "").strip()
MTURK_SECRET_KEY = os.environ.get("EARMARK_MTURK_SECRET_KEY", "").strip()
MTURK_SUBMIT_ORIGINS = [
    origin.strip().rstrip("/")
    for origin in _address(
        "EARMARK_MTURK_SUBMIT_ORIGINS", "https://www.mturk.com,https://workersandbox.mturk.com"
    ).split(",")
]
SERVICE_TIMEOUT_SECONDS = 20.0
SERVICE_BACKOFF_SECONDS = 1.0

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {message}", "style": "{"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
