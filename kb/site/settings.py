"""Settings come from TVMKB_* variables and DATABASE_URL (docs/settings.md)."""

import os
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from csp.constants import NONE, SELF
from django.core.exceptions import ImproperlyConfigured

from kb.local.paths import BUNDLE, data_dir, secret_key
from kb.local.postgres import Cluster
from kb.site import environment as env
from matcher.logs.types import MAX_LOG_BYTES

DATA_DIR = data_dir()
MODELS_DIR = DATA_DIR / "models"
RUNTIMES_DIR = DATA_DIR / "runtimes"
TVM_CLONE_DIR = DATA_DIR / "tvm.git"
BUNDLED_CASES = BUNDLE / "fixtures" / "cases"
BUNDLED_NOTES = BUNDLE / "fixtures" / "notes"
BUNDLED_REPORTS = BUNDLE / "fixtures" / "reports"
MODEL = env.text("MODEL", "sentence-transformers/all-MiniLM-L6-v2")
TVM_REPOSITORY = env.text("TVM_REPOSITORY", "https://github.com/apache/tvm")
IMPORT_HOSTS = env.words("IMPORT_HOSTS")
REPORT_SOURCES = env.words("REPORT_SOURCES")
if env.flag("FOLLOW_TVM"):
    from matcher.source.repository import website_of

    _FOLLOWED = [
        website_of(TVM_REPOSITORY) or TVM_REPOSITORY,
        env.text("TVM_FORUM", "https://discuss.tvm.apache.org"),
    ]
    REPORT_SOURCES += [address for address in _FOLLOWED if address not in REPORT_SOURCES]
    IMPORT_HOSTS += [urlsplit(address).netloc for address in _FOLLOWED]
GITHUB_API = env.text("GITHUB_API", "https://api.github.com").rstrip("/")
GITHUB_TOKEN = env.text("GITHUB_TOKEN")

ACCESS = env.choice("ACCESS", "local", "public", "private")
OPEN_TO_ALL = env.words("OPEN")
SIGNUP = env.flag("SIGNUP", ACCESS == "public")
NEW_USER_ROLE = env.choice("NEW_USER_ROLE", "contributor", "reader")
RATE_LIMITS = env.flag("RATE_LIMITS", True)
PROXIES = env.number("PROXIES", 0)
ACCESS_LOG = env.flag("ACCESS_LOG", ACCESS != "local")
RETENTION_DAYS = env.number("RETENTION_DAYS", 90)
RUN_SECONDS = env.number("RUN_SECONDS", 60)
DIAGNOSIS_SECONDS = env.number("DIAGNOSIS_SECONDS", 300)
RUN_MEMORY_MB = env.number("RUN_MEMORY_MB", 2048)
RUN_QUEUE = env.number("RUN_QUEUE", 100)
RUN_QUEUE_PER_VISITOR = env.number("RUN_QUEUE_PER_VISITOR", 10)
WARM_SANDBOXES = env.number("WARM_SANDBOXES", 4)
RUN_ATTACHMENTS_MB = env.number("RUN_ATTACHMENTS_MB", 50 if ACCESS == "public" else 500)
ASSISTANT_MODEL = env.text("ASSISTANT_MODEL")
ASSISTANT_URL = env.text("ASSISTANT_URL")
ASSISTANT_ATTEMPTS = env.number("ASSISTANT_ATTEMPTS", 6)
ASSISTANT_TOKENS = env.number("ASSISTANT_TOKENS", 400_000)
ASSISTANT_SECONDS = env.number("ASSISTANT_SECONDS", 300)
ASSISTANT_AT_ONCE = env.number("ASSISTANT_AT_ONCE", 2)
ASSISTANT_DAILY = env.number("ASSISTANT_DAILY", 20)
ASSISTANT_SITE_DAILY = env.number("ASSISTANT_SITE_DAILY", 200)
SITE_URL = env.text("URL").rstrip("/")
if SITE_URL and not SITE_URL.startswith(("http://", "https://")):
    raise ImproperlyConfigured("TVMKB_URL must start with https:// or http://.")
WEBHOOK_URL = env.text("WEBHOOK_URL")
if WEBHOOK_URL and not WEBHOOK_URL.startswith(("http://", "https://")):
    raise ImproperlyConfigured("TVMKB_WEBHOOK_URL must start with https:// or http://.")
if not {"run", "propose"}.issuperset(OPEN_TO_ALL):
    raise ImproperlyConfigured("TVMKB_OPEN can list run and propose.")

DEBUG = env.flag("DEBUG")
SECRET_KEY = env.text("SECRET_KEY") or secret_key(DATA_DIR)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if SITE_URL and ACCESS != "local":
    ALLOWED_HOSTS.append(urlsplit(SITE_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
if SITE_URL.startswith("https://") and ACCESS != "local":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics)$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
if PROXIES:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
# Cookies ignore the port, so the default names would clash with other sites on 127.0.0.1.
SESSION_COOKIE_NAME = "tvmkb_session"

DATABASES = {
    "default": dj_database_url.parse(
        os.environ.get("DATABASE_URL") or Cluster(DATA_DIR).url(),
        conn_max_age=600,
        conn_health_checks=True,
    )
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
# In the database, so that sign-in throttling holds across processes and machines.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "accounts_cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}

INSTALLED_APPS = [
    "kb.ops",
    "kb.accounts",
    "kb.cases",
    "kb.reports",
    "kb.origins",
    "kb.notes",
    "kb.search",
    "kb.browse",
    "kb.runs",
    "kb.porting",
    "kb.pastes",
    "kb.curation",
    "kb.imports",
    "kb.assistant",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.sitemaps",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django_htmx",
    "ninja",
    "procrastinate.contrib.django",
]
MIDDLEWARE = [
    "kb.site.traffic.observe",
    "csp.middleware.CSPMiddleware",
    "kb.site.headers.security_headers",
    "kb.accounts.gate.loopback_only",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "kb.site.bodies.refuse_huge",
    "kb.accounts.owners.remember_browser",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "kb.accounts.gate.admit",
    "kb.site.bodies.read_chunked",
    "kb.site.bodies.take_turns",
    "kb.site.errors.AnswerRefusals",
]
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        **{name: [NONE] for name in ("default-src", "base-uri", "frame-ancestors")},
        **{name: [SELF] for name in ("script-src", "style-src", "connect-src", "form-action")},
        "img-src": [SELF, "data:"],
    }
}
ROOT_URLCONF = "kb.site.urls"
CSRF_FAILURE_VIEW = "kb.site.errors.csrf_failure"
WSGI_APPLICATION = "kb.site.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BUNDLE / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "kb.accounts.access.template_context",
                "kb.curation.menu.template_context",
            ]
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [BUNDLE / "static"]
STATIC_ROOT = None
WHITENOISE_USE_FINDERS = True  # A few small files: not worth a collectstatic step.
USE_I18N = False
TIME_ZONE = "UTC"

# JSON can spend six bytes on one byte of a log; the log's own limit is checked when it is read.
DATA_UPLOAD_MAX_MEMORY_SIZE = FILE_UPLOAD_MAX_MEMORY_SIZE = 6 * MAX_LOG_BYTES + 4096

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = [
    "django.contrib.auth.backends.ModelBackend",  # The exact name first; then ignoring case.
    "allauth.account.auth_backends.AuthenticationBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"
ACCOUNT_ADAPTER = "kb.accounts.adapters.PasswordAdapter"
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SIGNUP_FIELDS = ["username*", "password1*", "password2*"]
SOCIALACCOUNT_ADAPTER = "kb.accounts.adapters.SingleSignOnAdapter"
SOCIALACCOUNT_PROVIDERS: dict[str, Any] = {}
if env.text("OIDC_URL"):
    _PROVIDER = {
        "provider_id": "sso",
        "name": env.text("OIDC_NAME", "single sign-on"),
        "client_id": env.text("OIDC_CLIENT_ID"),
        "secret": env.text("OIDC_CLIENT_SECRET"),
        "settings": {
            "server_url": env.text("OIDC_URL").rstrip("/"),
            "oauth_pkce_enabled": True,
            "token_auth_method": env.choice(
                "OIDC_AUTH_METHOD", "", "client_secret_basic", "client_secret_post"
            ),
        },
    }
    SOCIALACCOUNT_PROVIDERS["openid_connect"] = {"APPS": [_PROVIDER]}

# So that a site which is seldom up at the hour still does its hourly clean-up when it starts.
PROCRASTINATE_PERIODIC_DEFAULTS = {"max_delay": 3600}

_FILTERS = [] if DEBUG else ["withhold"]
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {"withhold": {"()": "kb.site.logs.WithholdText"}},
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s %(message)s"}},
    "handlers": {
        "stderr": {"class": "kb.site.logs.Stderr", "formatter": "plain", "filters": _FILTERS}
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "gunicorn.error": {"filters": _FILTERS},
        "kb.access": {"level": "INFO"},
    },
}
