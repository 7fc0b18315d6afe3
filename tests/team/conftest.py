import pytest

from tests.support import postgres as support
from tests.support.postgres import PASSWORD, Postgres


@pytest.fixture(scope="session")
def postgres():
    if not support.INITDB:
        pytest.skip("PostgreSQL is not installed")
    server = Postgres("fsync=off")
    yield server
    server.close()


class Team:
    def __init__(self, home, postgres):
        self.postgres, self.url, self._home = postgres, postgres.database(), home

    def join(self, user="ann", host="laptop", home=None, more=""):
        home = home or self._home.another()
        home.configure(f'[team]\nurl = "{self.url}"\nuser = "{user}"\nhost = "{host}"\n{more}')
        home.env["PGPASSWORD"] = PASSWORD
        return home

    def sql(self, query):
        return self.postgres.sql(query, self.url)

    def dump(self):
        """Everything that the server has, as text."""
        tables = self.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'agentctx'")
        return str([sorted(map(str, self.sql(f"TABLE agentctx.{name}"))) for (name,) in tables])


@pytest.fixture
def team(home, postgres, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    return Team(home, postgres)
