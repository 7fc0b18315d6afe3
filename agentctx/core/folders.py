"""Where agentctx keeps its own files."""

from pathlib import Path
from typing import NamedTuple

import platformdirs

from agentctx.core.errors import AgentctxError

APPLICATION_ID = 0x61637478  # "actx", in the header of every store.


class Folders(NamedTuple):
    config: Path
    data: Path
    logs: Path
    caches: Path | None = None

    @property
    def cache(self) -> Path:
        """Return the folder for files that can be made again."""
        return self.caches or self.data / "cache"

    @property
    def enrolled(self) -> Path:
        return self.data / "enrolled"

    @property
    def settings(self) -> Path:
        return self.config / "settings.toml"

    @property
    def store(self) -> Path:
        return self.data / "store.db"

    @property
    def digests(self) -> Path:
        return self.data / "digests"

    @property
    def report(self) -> Path:
        """Return the file that `audit --open` writes unless it is given one."""
        return self.cache / "report.html"

    @property
    def lessons(self) -> Path:
        """Return the folder that has what each session teaches about commands."""
        return self.cache / "lessons"

    @property
    def prices(self) -> Path:
        return self.cache / "prices"

    @property
    def replays(self) -> Path:
        return self.cache / "replays.db"

    @property
    def alerts(self) -> Path:
        return self.data / "alerts.json"

    @property
    def log(self) -> Path:
        return self.logs / "daemon.log"

    @property
    def startup_log(self) -> Path:
        """Return the file for what the daemon prints before it has opened its log."""
        return self.logs / "startup.log"


def user_folders() -> Folders:
    dirs = platformdirs.PlatformDirs("agentctx")
    return Folders(
        dirs.user_config_path, dirs.user_data_path, dirs.user_log_path, dirs.user_cache_path
    )


def make_private(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise AgentctxError(
            f"Cannot create {folder}: {error.strerror}. Make sure that its parent is a folder "
            "you can write to."
        ) from error


def is_store(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(72)[68:] == APPLICATION_ID.to_bytes(4)


def backups_of(store: Path) -> Path:
    return store.with_name(f"{store.stem}-backups")
