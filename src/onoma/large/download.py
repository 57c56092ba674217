"""Getting the base model's files, from a folder or from the Hugging Face hub, and checking them."""

import io
import os
from pathlib import Path
from typing import Any

from onoma.errors import DownloadError, InputError
from onoma.formats.files import file_checksum
from onoma.large.adapter import Base
from onoma.running import Report, no_report

BASE_VARIABLE = "ONOMA_LARGE_BASE"


def base_files(base: Base, downloads: Path, report: Report) -> dict[str, Path]:
    """Find each file of the base model. Those that must be downloaded go to the folder `downloads`."""
    folder, paths = os.environ.get(BASE_VARIABLE), {}
    for name, checksum in sorted(base.checksums.items(), reverse=True):  # the small file first
        report(f"Looking for {name}", 0, 0)
        path = paths[name] = Path(folder, name) if folder else _downloaded(base, name, downloads, report)
        if not path.is_file():
            raise InputError(f"there is no {path}: {BASE_VARIABLE} must have {' and '.join(base.checksums)}")
        report(f"Checking {name}", 0, 0)
        if file_checksum(path) == checksum:
            continue
        problem = f"is not that of {base.repository} at revision {base.revision}: its checksum is wrong"
        if downloads in path.parents:
            path.unlink()
            raise DownloadError(f"the {name} that was downloaded {problem}; try again")
        raise InputError(f"{path} {problem}; get it again")
    return paths


def _downloaded(base: Base, name: str, folder: Path, report: Report) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from tqdm import tqdm

    if isinstance(known := try_to_load_from_cache(base.repository, name, revision=base.revision), str):
        return Path(known)

    class Reporting(tqdm):  # type: ignore[misc]
        def __init__(self, *arguments: Any, name: str = "", **keywords: Any) -> None:
            """Older releases of the hub give a `name`, which only their own bar takes."""
            super().__init__(*arguments, **keywords | {"file": io.StringIO(), "disable": False})

        def display(self, *_: Any, **__: Any) -> None:
            total = round(self.total or 0)
            report(f"Downloading {total / 1e6:,.0f} MB of {base.repository}, once", round(self.n), total)

    try:
        bar = None if report is no_report else Reporting  # in Python, the hub shows its own
        path = hf_hub_download(
            base.repository, name, revision=base.revision, local_dir=folder, token=False, tqdm_class=bar
        )
    except Exception as error:  # the hub raises those of whichever HTTP library it uses
        if isinstance(error, OSError) and error.errno:
            raise OSError(error.errno, error.strerror, str(folder)) from None
        reason = str(error.__cause__ or error).strip().partition("\n")[0]
        raise DownloadError(
            f"could not download {name} of {base.repository} ({reason}); try again, or set "
            f"{BASE_VARIABLE} to a folder that has the model's files"
        ) from error
    return Path(path)
