"""Sends a folder of the driver's to Spark's workers."""

import hashlib
import os
import tarfile
from dataclasses import dataclass
from pathlib import Path

from pyspark import SparkContext, SparkFiles

from jobs.spark.session import is_local


@dataclass(frozen=True)
class ShippedFolder:
    """Stands for a folder of the driver's inside a task."""

    name: str  # an absolute path where the workers share the driver's disk

    def path(self) -> Path:
        if Path(self.name).is_absolute():
            return Path(self.name)
        unpacked = Path(SparkFiles.get(self.name))
        unpacked.chmod(0o700)  # Spark unpacks it for all to read, and a site's model is patient data
        return unpacked / self.name


def ship_folder(context: SparkContext, folder: Path) -> ShippedFolder:
    """Sends a model or a vocabulary to each executor, once, so that a cluster needs no shared disk."""
    if is_local(str(context.master)):
        return ShippedFolder(str(folder.resolve()))
    name = f"vte-{hashlib.sha256(bytes(folder.resolve())).hexdigest()[:16]}"
    archive = Path(os.environ["SPARK_LOCAL_DIRS"]) / f"{name}.tar"
    if not archive.exists():
        with tarfile.open(archive, "w", dereference=True) as tar:
            tar.add(folder, arcname=name)
        context.addArchive(f"{archive.as_uri()}#{name}")
    return ShippedFolder(name)
