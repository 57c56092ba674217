"""The page and the JSON API of `onoma serve`."""

from importlib.util import find_spec

from onoma.errors import MissingExtraError

if not all(map(find_spec, ("fastapi", "msgspec", "openpyxl", "uvicorn", "xlsxwriter"))):
    raise MissingExtraError("onoma serve", "serve")
