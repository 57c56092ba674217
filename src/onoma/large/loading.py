"""The way in to the large model, which may be imported without the `large` extra."""

import threading
from importlib.util import find_spec
from typing import TYPE_CHECKING

from onoma.errors import MissingExtraError
from onoma.large.adapter import Adapter, shipped_adapter
from onoma.running import Report, no_report

if TYPE_CHECKING:
    from onoma.large.model import LargeModel

_LIBRARIES = ("onnxruntime", "onnx", "sentencepiece", "huggingface_hub", "filelock")
_loaded: dict[str, "LargeModel"] = {}
_MOST_LOADED = 2
_lock = threading.Lock()


def large_model(
    adapter: Adapter | None = None, *, may_download: bool, report: Report = no_report
) -> "LargeModel":
    """Give the large model of an adapter, or of the shipped one. A process has one copy of it."""
    adapter = adapter or shipped_adapter()
    with _lock:
        if adapter.fingerprint not in _loaded:
            if not all(map(find_spec, _LIBRARIES)):
                raise MissingExtraError("The large model", "large")
            from onoma.large.cache import merged_model
            from onoma.large.model import LargeModel

            model = LargeModel(adapter, merged_model(adapter, may_download=may_download, report=report))
            if len(_loaded) == _MOST_LOADED:
                del _loaded[next(iter(_loaded))]
            _loaded[adapter.fingerprint] = model
        return _loaded[adapter.fingerprint]
