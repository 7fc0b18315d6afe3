"""Connects to the team's PostgreSQL, and explains what can go wrong without showing a password."""

import ipaddress
import os
import socket
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from agentctx.core import extras
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.folders import APPLICATION_ID

Terms = Sequence[Any] | Mapping[str, Any] | None

_DEFAULTS = {
    "connect_timeout": "5",
    "keepalives_idle": "20",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "35000",
    "fallback_application_name": "agentctx",
}
# A laptop that is shut in mid-push must not keep the team's lock.
_SESSION = """
    SET search_path = agentctx; SET jit = off; SET work_mem = '64MB'; SET random_page_cost = 1.1;
    SET default_transaction_isolation = 'read committed';
    SET lock_timeout = '120s'; SET idle_in_transaction_session_timeout = '60s'
"""
_PASSWORD = "Put the password in ~/.pgpass (mode 0600), or in PGPASSWORD."


class Server:
    def __init__(self, connection: Any, name: str) -> None:
        self._connection, self.name = connection, name

    def run(self, query: str, terms: Terms = None) -> None:
        self._connection.execute(query, terms)

    def rows(self, query: str, terms: Terms = None) -> list[Any]:
        return list(self._connection.execute(query, terms))

    def column(self, query: str, terms: Terms = None) -> list[Any]:
        return [row[0] for row in self.rows(query, terms)]

    def value(self, query: str, terms: Terms = None) -> Any:
        return self.rows(query, terms)[0][0]

    def copy(self, table: str, columns: Iterable[str], rows: Iterable[Sequence[Any]]) -> None:
        with self._connection.cursor().copy(
            f"COPY {table} ({', '.join(columns)}) FROM STDIN"
        ) as stream:
            for row in rows:
                stream.write_row(row)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold a transaction and the team's lock, so that no two machines count one request."""
        with self._connection.transaction():
            self.run("SELECT pg_advisory_xact_lock(%s)", [APPLICATION_ID])
            yield

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        with self._connection.transaction():
            self.run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield


@contextmanager
def connected(url: str, may_hold_password: bool = False) -> Iterator[Server]:
    psycopg = extras.need("psycopg", "team")
    given = _parsed(psycopg, url)
    if not may_hold_password and given.keys() & {"password", "sslpassword"}:
        raise UsageError(f"team.url holds a password, so it is not used. Take it out. {_PASSWORD}")
    name = _name(given)
    defaults = _DEFAULTS | {"connect_timeout": os.environ.get("PGCONNECT_TIMEOUT") or "5"}
    if must_encrypt(given):
        defaults["sslmode"] = "require"
    try:
        # A plan that is kept for all sizes of batch would suit none.
        with psycopg.connect(
            **defaults | given | {"client_encoding": "utf8"},
            autocommit=True,
            prepare_threshold=None,
        ) as connection:
            connection.execute(_SESSION)
            yield Server(connection, name)
    except psycopg.Error as error:
        raise AgentctxError(_explain(error, name)) from None


def name_of(url: str) -> str:
    """Return the name that messages use for the server, and under which answers are kept."""
    with suppress(AgentctxError):
        return _name(_parsed(extras.need("psycopg", "team"), url))
    return ""


def must_encrypt(given: Mapping[str, str]) -> bool:
    """Return whether the server is on the internet, and the user has not chosen an `sslmode`.

    libpq would fall back to plain text, for the password too.
    """
    if _option(given, "sslmode") or _option(given, "service"):
        return False
    for host in (_option(given, "hostaddr") or _option(given, "host")).split(","):
        if host and not host.startswith(("/", "@")):
            with suppress(OSError, ValueError):
                addresses = {found[4][0] for found in socket.getaddrinfo(host, None)}
                if any(ipaddress.ip_address(address).is_global for address in addresses):
                    return True
    return False


def _option(given: Mapping[str, str], name: str) -> str:
    return given.get(name) or os.environ.get(f"PG{name.replace('dbname', 'database').upper()}", "")


def _parsed(psycopg: Any, url: str) -> dict[str, str]:
    """Return the URL's parts. libpq's error is not passed on, as it may quote a password."""
    try:
        given: dict[str, str] = psycopg.conninfo.conninfo_to_dict(url)
    except (psycopg.Error, UnicodeError):
        given = {}
    # An unescaped "@" or "/" in a password leaves a part of it in one of these.
    torn = "@" in given.get("host", "")[1:] + given.get("port", "") + given.get("dbname", "")
    if torn or not given or not given.get("port", "0").replace(",", "0").isdigit():
        raise UsageError(
            "The team's URL is not valid. Write it as postgresql://USER@HOST:PORT/DATABASE. "
            + _PASSWORD
        )
    return given


def _name(given: dict[str, str]) -> str:
    host = given.get("host") or given.get("service")
    host = host or _option(given, "hostaddr") or _option(given, "host") or "localhost"
    port = f":{port}" if (port := _option(given, "port")) else ""
    return f"{host}{port}/{_option(given, 'dbname')}".rstrip("/")


def _explain(error: Any, name: str) -> str:
    said = (str(error).strip().splitlines() or [type(error).__name__])[0]
    said = said.rpartition(" failed: ")[2].removeprefix("FATAL: ").strip().rstrip(".")
    if "password" in said.lower():
        remedy = _PASSWORD
    elif error.sqlstate in ("42501", "25006"):
        remedy = "Ask for the right to write there; docs/guides/team.md has the statements."
    elif "SSL was required" in said:
        remedy = "Turn on TLS there, or add ?sslmode=disable to team.url if the network is safe."
    elif "does not exist" in said:
        remedy = "Create it, or correct team.url."
    else:
        remedy = "Nothing is lost: try again when it is back, or correct team.url."
    return f"Cannot use the team's server {name}: {said}. {remedy}"
