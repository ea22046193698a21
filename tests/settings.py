import atexit
import os
import shutil
import tempfile
from pathlib import Path

os.environ["EARMARK_HOME"] = tempfile.mkdtemp(prefix="earmark-tests-")
atexit.register(shutil.rmtree, os.environ["EARMARK_HOME"], ignore_errors=True)
# Outside the passing data folders, so that librosa compiles once and not in every run.
os.environ.setdefault("NUMBA_CACHE_DIR", str(Path(__file__).parents[1] / ".numba_cache"))

from earmark.server.settings import *  # noqa: E402, F403
from earmark.server.settings import DATABASES, HOME  # noqa: E402

# On disk and not in memory, so that threads contend for it as they do in production.
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["TEST"] = {"NAME": HOME / "tests.sqlite3"}
ALLOWED_HOSTS = ["testserver", "localhost", "127.0.0.1"]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
