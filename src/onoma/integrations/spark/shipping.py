"""Sending a user's own model from the driver to the executors."""

import atexit
import functools
import hashlib
import shutil
import tempfile
import uuid
from pathlib import Path

from pyspark.sql import SparkSession

from onoma.names.classifier import NameClassifier
from onoma.tagging.tagger import Tagger


def ship(session: SparkSession, model: NameClassifier | Tagger | None) -> str | None:
    """The name under which workers find the model. None stands for the shipped one, which they have."""
    if model is None:
        return None
    saved = _outbox() / uuid.uuid4().hex
    model.save(saved)
    # Spark takes one file under each name, and workers remember by name: so the content decides the name.
    with saved.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    named = saved.replace(_outbox() / f"onoma-{digest[:32]}.model")
    if isinstance(session, SparkSession):
        session.sparkContext.addFile(str(named))
    else:  # a session of Spark Connect, which is of another class
        session.addArtifacts(str(named), file=True)
    return named.name


@functools.cache
def _outbox() -> Path:
    """It lasts as long as the driver, since an executor that starts late fetches the files then."""
    folder = tempfile.mkdtemp(prefix="onoma-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
