import os

import click
lazy from django.conf import settings
lazy from django.urls import reverse

from earmark.cli.commands import open_site
lazy from earmark.accounts import links
lazy from earmark.server.serving import check_free, serve


@click.command("serve")
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--processes", type=click.IntRange(1), default=min(4, os.cpu_count() or 1))
@click.option("--worker/--no-worker", default=True, help="Run background jobs here too.")
def command(port: int, host: str, processes: int, worker: bool) -> None:
    """Serve the studies and the console."""
    open_site()
    check_free(host, port)
    local = host if host in settings.ALLOWED_HOSTS else "localhost"
    site = settings.PUBLIC_URL or f"http://{local}:{port}"
    behind = f", listening on {host}:{port}" if settings.PUBLIC_URL else ""
    click.echo(f"Earmark is at {site}{reverse('console:home')}{behind} (Ctrl-C stops it)")
    if links.needs_set_up():
        link = site + links.set_up_path()
        click.echo(f"Make the first account on this one-time link: {link}")
    serve(host, port, processes, worker)
