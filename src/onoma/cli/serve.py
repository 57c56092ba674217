"""`onoma serve`: a page and a JSON API."""

import ipaddress

import click

from onoma.cli import models, options
from onoma.cli.terminal import note
from onoma.names.classifier import NameClassifier
from onoma.tagging.tagger import Tagger


@click.command()
@options.number_option("--port", least=0, most=65535, default=8000, help="0 takes any free port.")
@click.option("--host", default="127.0.0.1", show_default=True, metavar="ADDRESS", help="Where to listen.")
@click.option(
    "--allow-host",
    "host_names",
    multiple=True,
    metavar="NAME",
    help="A name by which clients reach the server, besides localhost. May be repeated.",
)
@options.model_option("A name model.")
@options.model_option("A tagger.", "--tagger", "tagger_path")
@options.large_option
def serve(
    port: int,
    host: str,
    host_names: tuple[str, ...],
    model_path: str | None,
    tagger_path: str | None,
    large: bool,
) -> None:
    """Start a web page and a JSON API.

    \b
      onoma serve
      onoma serve --port 8080 --model my-names.model

    Nothing that is sent to the server is logged or kept.
    """
    from onoma.web import server
    from onoma.web.app import create_app

    with server.listen(host, port) as listener:
        own_name = f"{host}:{listener.getsockname()[1]}"
        classifier = models.load(NameClassifier, model_path, large)
        tagger = models.load(Tagger, tagger_path, large)
        app = create_app(classifier, tagger, [own_name, *host_names])
        note(f"Serving on {server.url_of(listener)} (Ctrl-C stops it)")
        if not ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
            note("Anyone who can reach this address can use it: there is no login.")
        server.run(app, listener)
