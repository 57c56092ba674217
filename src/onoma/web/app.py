"""The routes."""

from collections.abc import Callable, Iterable
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import get_type_hints

from fastapi import FastAPI, Request, Response

from onoma.labels import OTHER, PATTERN_TYPES
from onoma.names.classifier import NameClassifier
from onoma.running import core_count
from onoma.tagging.display.html import STYLESHEET
from onoma.tagging.tagger import Tagger
from onoma.web import answers, limits, matching, messages, tables, texts
from onoma.web.endpoints import endpoint, response_of
from onoma.web.guard import Guard
from onoma.web.jobs import Jobs
from onoma.web.openapi import Description

# Fixed here, since the system's own table of media types can be wrong about scripts.
_PAGE_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def create_app(classifier: NameClassifier, tagger: Tagger, host_names: Iterable[str] = ()) -> FastAPI:
    """An ASGI application that answers to IP addresses, to localhost and to `host_names`."""
    about = answers.about(classifier, tagger)
    app = FastAPI(
        title="onoma",
        summary="Tell what kind of thing a name is, and find names in text.",
        version=about.version,
        default_response_class=Response,
        # These two pages would load their scripts from the internet, and telemetry may record requests.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.add_middleware(Guard, host_names=host_names)
    description, jobs = Description(), Jobs()

    def get(path: str, name: str, result: object) -> None:
        async def handle() -> Response:
            return response_of(result)

        app.get(path, name=name, operation_id=name, **description.answering(type(result)))(handle)

    def post(path: str, name: str, threads: Executor, answer: Callable[..., object], *first: object) -> None:
        """`answer` takes `first` and then the request. Its annotations give both messages."""
        *_, question, result = get_type_hints(answer).values()
        most_bytes = limits.FILE_BODY_BYTES if issubclass(question, messages.Upload) else limits.BODY_BYTES
        described = description.asking(question, most_bytes) | description.answering(result)
        app.post(path, name=name, operation_id=name, **described)(
            endpoint(question, partial(answer, *first), jobs, threads, most_bytes)
        )

    # Names never wait behind a long text or a file, and only one file is unpacked at a time.
    for_names, for_texts, for_files = map(ThreadPoolExecutor, (core_count(), core_count(), 1))
    known = list(dict.fromkeys([*about.types, *about.span_fine_types, *about.span_types, OTHER]))
    post("/v1/classify", "classify", for_names, answers.classify, classifier)
    post("/v1/keys", "list_keys", for_names, answers.keys)
    post("/v1/match", "match", for_texts, answers.match)
    post("/v1/tag", "tag", for_texts, answers.tag, tagger)
    post("/v1/mentions", "list_mentions", for_texts, answers.mentions, tagger)
    post("/v1/mask", "mask", for_texts, answers.mask, tagger)
    post("/v1/unmask", "unmask", for_texts, answers.unmask)
    post("/v1/document", "read_document", for_files, texts.document, tagger)
    in_texts = [*known, *PATTERN_TYPES]
    post("/v1/document/masked", "mask_corrected_document", for_files, texts.masked_file, tagger, in_texts)
    post("/v1/text/marked", "mark_corrected_text", for_texts, texts.marked, tagger, in_texts)
    post("/v1/text/masked", "mask_corrected_text", for_texts, texts.masked, tagger, in_texts)
    post("/v1/table/columns", "list_columns", for_files, tables.outline)
    post("/v1/table/profile", "profile", for_files, tables.profile, classifier.using_large(False))
    post("/v1/table/summary", "summarise", for_files, tables.summary, classifier, known)
    post("/v1/table/typed", "type_table", for_files, tables.download, classifier, known)
    post("/v1/list/columns", "list_columns_of_list", for_files, matching.list_outline)
    post("/v1/table/matches", "list_matches", for_files, matching.matches)
    post("/v1/table/matched", "match_table", for_files, matching.matched_file)
    post("/v1/table/duplicates", "list_duplicates", for_files, matching.duplicates)
    post("/v1/table/deduplicated", "deduplicate_table", for_files, matching.deduped_file)

    @app.get("/v1/progress/{job}", operation_id="progress", **description.answering(messages.Progress))
    async def progress(job: str) -> Response:
        return response_of(jobs.progress(job))

    get("/v1/about", "about", about)
    get("/health", "health", messages.Health("ok"))
    _add_page(app)
    describe = app.openapi
    app.openapi = lambda: describe() | {"components": {"schemas": description.schemas}}  # type: ignore[method-assign]
    return app


def _add_page(app: FastAPI) -> None:
    """Each file is read now and has a route of its own, so no request leads to the disk."""

    def add(path: str, content: bytes, media_type: str) -> None:
        async def handle(request: Request) -> Response:
            return Response(content, media_type=media_type)

        app.add_route(path, handle, include_in_schema=False)

    # The colours of marked names also serve the page's bars and menus.
    add("/marks.css", STYLESHEET.replace("mark.c", ".c").encode(), "text/css")
    for file in Path(__file__).with_name("page").iterdir():
        if media_type := _PAGE_TYPES.get(file.suffix):
            add("/" + file.name.removesuffix("index.html"), file.read_bytes(), media_type)
