"""Rate limits. Each web process counts in its own memory, and keeps no address."""

import ipaddress
import threading
from collections import OrderedDict
from contextlib import suppress
from time import monotonic

from django.conf import settings
from django.http import HttpRequest

from earmark.http.api import Refusal

MOST_CLIENTS = 50_000


class Allowance:
    """Each client may spend `burst` at once, and earns it back at `per_second`."""

    def __init__(self, what: str, burst: float, per_second: float) -> None:
        self.what, self.burst, self.per_second = what, burst, per_second
        self._left: OrderedDict[int, tuple[float, float]] = OrderedDict()
        self._lock = threading.Lock()

    def spend(self, client: int, amount: float = 1) -> None:
        if self._take(client, amount, in_debt=False) < amount:
            raise Refusal("too_fast", f"Too many {self.what}. Wait a moment and try again.", 429)

    def charge(self, client: int, amount: float) -> None:
        """For a cost that is known only afterwards. `spend` refuses until a debt is earned back."""
        self._take(client, amount, in_debt=True)

    def _take(self, client: int, amount: float, in_debt: bool) -> float:
        """Gives what there was before."""
        with self._lock:
            now = monotonic()
            left, then = self._left.get(client, (self.burst, now))
            left = min(self.burst, left + (now - then) * self.per_second)
            self._left[client] = (left - amount if in_debt or left >= amount else left, now)
            self._left.move_to_end(client)
            if len(self._left) > MOST_CLIENTS:
                self._left.popitem(last=False)
        return left


ARRIVALS = Allowance("new people from this network", 2000, 2000 / 3600)
SENT_BYTES = Allowance("bytes from this network", 1e9, 1e6)
# Drafts and refused answers. An accepted answer is never held back.
SIDE_WRITES = Allowance("saves", 600, 10)


def client_of(request: HttpRequest) -> int:
    """A number for the request's network, salted anew whenever the process starts."""
    return hash(network_of(request))


def network_of(request: HttpRequest) -> str:
    address: str = request.META.get("REMOTE_ADDR", "")
    if settings.PROXIES and (chain := request.META.get("HTTP_X_FORWARDED_FOR")):
        # Entries before those that our own proxies added are whatever the client sent.
        address = chain.split(",")[-settings.PROXIES :][0].strip()
    if ":" in address:
        with suppress(ValueError):
            six = ipaddress.IPv6Address(address)
            # One household has a whole /64.
            address = str(six.ipv4_mapped or int(six) >> 64)
    return address
