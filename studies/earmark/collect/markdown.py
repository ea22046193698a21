"""The experimenter's Markdown as safe HTML, with its pictures and videos."""

import re
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt

PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")
PLAYERS = {".mp4": "video", ".webm": "video", ".mp3": "audio", ".wav": "audio", ".flac": "audio"}
# Markdown has no way to write this character, so it marks where a file's URL goes.
GAP = "\x00"


@dataclass(frozen=True)
class Page:
    parts: list[str]
    files: list[str]

    def html(self, urls: list[str]) -> str:
        return "".join(
            part + escape(url) for part, url in zip(self.parts, [*urls, ""], strict=True)
        )


@lru_cache(maxsize=256)
def render(text: str) -> Page:
    files: list[str] = []

    def embed(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
        files.append(unquote(tokens[index].attrGet("src")))
        label = escape(tokens[index].content)
        if tag := PLAYERS.get(PurePosixPath(files[-1]).suffix.lower()):
            return f'<{tag} src="{GAP}" aria-label="{label}" controls playsinline></{tag}>'
        return f'<img src="{GAP}" alt="{label}">'

    def link(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
        # Following a link must not take the person out of the study.
        tokens[index].attrs |= {"target": "_blank", "rel": "noopener noreferrer"}
        return str(renderer.renderToken(tokens, index, options, env))

    markdown = MarkdownIt("js-default")
    markdown.add_render_rule("image", embed)
    markdown.add_render_rule("link_open", link)
    without_notes = re.sub(r"<!--.*?-->", "", text, flags=re.DOTALL)
    return Page(markdown.render(without_notes).split(GAP), files)
