import os
from pathlib import Path

import click

from earmark.cli.commands import open_site
lazy from earmark.server.demo.preparation import prepare
lazy from earmark.server.serving import check_free, serve

HOST = "127.0.0.1"


@click.command("demo")
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
def command(port: int) -> None:
    """Serve the example studies, with reports from simulated people."""
    _keep_apart()
    open_site()
    check_free(HOST, port)
    click.echo("Preparing the example studies, from synthetic sounds…")
    prepare()
    click.echo(f"The demo is at http://{HOST}:{port}/ (Ctrl-C stops it)")
    serve(HOST, port, processes=1)


def _keep_apart() -> None:
    """The demo's console has no password, so it must never open real data."""
    home = Path(os.environ.get("EARMARK_HOME") or "~/.earmark/demo").expanduser()
    while (home / "earmark.sqlite3").exists() and not (home / "is-demo").exists():
        home /= "demo"
    home.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    home.mkdir(mode=0o700, exist_ok=True)
    (home / "is-demo").touch()
    for name in [name for name in os.environ if name.startswith("EARMARK_")]:
        del os.environ[name]
    os.environ.update(EARMARK_HOME=str(home), EARMARK_DEMO="1")
