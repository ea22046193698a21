import re
import socket
import threading
import time
import webbrowser
from contextlib import suppress
from pathlib import Path

import click

from earmark.base import EarmarkError
from earmark.cli.commands import open_site, progress_bar
lazy from earmark.server.serving import check_free, serve
lazy from earmark.tasks.search.local import open_search

HOST = "127.0.0.1"
_TIME = r"(\d+(?::\d+){0,2}(?:\.\d+)?)"
_SPAN = re.compile(rf"\s*{_TIME}\s*[-–]\s*{_TIME}\s*")


def _seconds(clock: str) -> float:
    return sum(float(part) * 60.0**power for power, part in enumerate(reversed(clock.split(":"))))


def _read_example(example: str | None) -> tuple[Path | None, tuple[float, float] | None]:
    if example is None:
        return None, None
    if Path(example).is_file():
        return Path(example), None
    if span := _SPAN.fullmatch(example):
        return None, (_seconds(span[1]), _seconds(span[2]))
    raise EarmarkError(
        f"The example '{example}' is neither a file nor a span such as 12.5-14 or 1:02:03-1:02:05."
    )


@click.command("search")
@click.argument("recording", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--example",
    metavar="FILE|START-END",
    help="A clip of the sound, or where it is in the recording. Else mark one on the page.",
)
@click.option(
    "--label", default="", help="The sound's name in exports.  [default: the clip's name]"
)
@click.option(
    "--method",
    type=click.Choice(["earmark", "ised", "manual"], case_sensitive=False),
    default="earmark",
    show_default=True,
    help="ised is the method of Kim and Pardo (2018); manual makes no suggestions.",
)
@click.option("--new", is_flag=True, help="Start afresh, instead of resuming the same search.")
@click.option("--port", type=click.IntRange(1, 65535), default=8001, show_default=True)
@click.option("--browser/--no-browser", default=True, help="Open the page.")
def command(
    recording: Path,
    example: str | None,
    label: str,
    method: str,
    new: bool,
    port: int,
    browser: bool,
) -> None:
    """Find every instance of a sound in a recording."""
    clip, span = _read_example(example)
    open_site()
    check_free(HOST, port)
    with progress_bar(f"Indexing {recording.name}") as progress:
        session = open_search(
            recording,
            clip or span,
            label=label or (clip.stem if clip else ""),
            method="" if method == "manual" else method,
            resume=not new,
            progress=progress,
        )
    url = f"http://{HOST}:{port}{session.url}"
    click.echo(f"The search is at {url} (Ctrl-C stops it; the same command resumes it)")
    if browser:
        threading.Thread(target=_open_when_served, args=(url, port), daemon=True).start()
    serve(HOST, port, processes=1, with_worker=False)


def _open_when_served(url: str, port: int) -> None:
    while True:
        with suppress(OSError), socket.create_connection((HOST, port)):
            break
        time.sleep(0.05)
    webbrowser.open(url)
