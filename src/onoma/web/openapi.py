"""The OpenAPI description of operations whose messages FastAPI never sees."""

from typing import Any

import msgspec

from onoma.web.endpoints import JSON
from onoma.web.messages import Download, Problem
from onoma.web.tables import MEDIA_TYPES


class Description:
    """Makes the arguments that describe a route, and collects the schemas that they refer to."""

    def __init__(self) -> None:
        self.schemas: dict[str, Any] = {}

    def answering(self, result: type) -> dict[str, Any]:
        files: dict[str, Any] = {media_type: {} for media_type in MEDIA_TYPES.values()}
        return {
            "responses": {
                200: {"content": files if result is Download else self._content(result)},
                "4XX": {"description": "Refused; `detail` says why", "content": self._content(Problem)},
            }
        }

    def asking(self, question: type, most_bytes: int) -> dict[str, Any]:
        body = {"description": f"At most {most_bytes:,} bytes", "content": self._content(question)}
        return {"openapi_extra": {"requestBody": {"required": True, **body}}}

    def _content(self, message: type) -> dict[str, Any]:
        (reference,), schemas = msgspec.json.schema_components(
            [message], ref_template="#/components/schemas/{name}"
        )
        self.schemas |= schemas
        return {JSON: {"schema": reference}}
