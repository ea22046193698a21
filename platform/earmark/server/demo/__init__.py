"""`earmark demo`: the example studies on loopback, with a console that needs no password."""

USER = "demo"
