import sys

import click
lazy from django.conf import settings
lazy from django.contrib.auth.models import User

from earmark.cli.commands import open_site
from earmark.cli.terminal import show_table
lazy from earmark.accounts import links, users
lazy from earmark.accounts.tokens import new_token, revoke_token


@click.group("user")
def command() -> None:
    """Manage the console's accounts, and their API tokens."""


def _find(name: str) -> User:
    open_site()

    return users.find_user(name)


def _show_link(user: User) -> None:
    link = (settings.PUBLIC_URL or "http://127.0.0.1:8000") + links.password_path(user)
    click.echo(f"{user} chooses a password on this link, once, within three days:\n{link}")


@command.command()
@click.argument("name")
@click.option("--admin", is_flag=True, help="Sees every study, and manages users.")
@click.option("--password-stdin", is_flag=True, help="Read a password, and print no link.")
def add(name: str, admin: bool, password_stdin: bool) -> None:
    """Make an account, and print a link on which to choose its password."""
    open_site()

    password = sys.stdin.readline().rstrip("\r\n") if password_stdin else None
    user = users.create_user(name, password, admin)
    click.echo(f"Added {user}, an administrator." if admin else f"Added {user}.")
    if password is None:
        _show_link(user)


@command.command()
@click.argument("name")
def link(name: str) -> None:
    """Print a link on which to choose a new password."""
    _show_link(_find(name))


@command.command()
@click.argument("name")
def password(name: str) -> None:
    """Ask for a new password, and set it."""
    user = _find(name)

    users.set_password(user, click.prompt("Password", hide_input=True, confirmation_prompt=True))
    click.echo(f"The password of {user} is changed.")


@command.command("list")
def list_() -> None:
    """Show every account."""
    open_site()

    show_table(
        (
            user,
            "administrator" if user.is_superuser else "user",
            "" if user.is_active else "disabled",
        )
        for user in User.objects.order_by("username")
    )


def _set_active(name: str, active: bool) -> None:
    user = _find(name)

    users.set_active(user, active)
    click.echo(f"{user} is {'enabled' if active else 'disabled'}.")


@command.command()
@click.argument("name")
def disable(name: str) -> None:
    """Stop an account's logins and tokens from working."""
    _set_active(name, False)


@command.command()
@click.argument("name")
def enable(name: str) -> None:
    """Undo `disable`."""
    _set_active(name, True)


@command.command()
@click.argument("name")
@click.option("--for", "purpose", default="command line", help="What the token is for.")
def token(name: str, purpose: str) -> None:
    """Print a new API token, which can do whatever the user can."""
    user = _find(name)

    click.echo(new_token(user, purpose)[1])


@command.command()
@click.argument("name")
@click.option("--revoke", type=int, metavar="NUMBER", help="Revoke the token of this number.")
def tokens(name: str, revoke: int | None) -> None:
    """List a user's API tokens."""
    user = _find(name)

    if revoke is not None:
        revoke_token(user, revoke)
    show_table((row.id, row.created_at.date(), row.name) for row in user.api_tokens.order_by("id"))
