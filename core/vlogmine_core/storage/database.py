"""A SQL database that several processes share: a SQLite file, or PostgreSQL in a cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sql

from vlogmine_core.errors import OutageError, SetupError
from vlogmine_core.settings.servers import CatalogSettings


class Database:
    def __init__(
        self, settings: CatalogSettings, sqlite_file: Path, owner: str, lock: int, remedy: str = ""
    ) -> None:
        """`lock` is any number that the database's other users do not take.

        `remedy` says what mends a damaged SQLite file.
        """
        self._owner, self._lock, self._remedy = owner, lock, remedy
        try:
            given = settings.database_url.get_secret_value()
            url = sql.make_url(given or sql.URL.create("sqlite", database=str(sqlite_file)))
            self._is_sqlite = url.get_backend_name() == "sqlite"
            patience = {"timeout": 60} if self._is_sqlite else {"connect_timeout": 10}
            self._engine = sql.create_engine(url, connect_args=patience, pool_pre_ping=True)
        except (sql.exc.ArgumentError, ValueError):
            raise SetupError("catalog.database_url is not a database URL") from None
        except ImportError as error:
            raise SetupError(f"{error}: install vlogmine's `postgresql` extra") from error
        self.file = sqlite_file if url.database == str(sqlite_file) else None

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[sql.Connection]:
        try:
            with self._engine.connect() as db:
                yield db
        except sql.exc.DBAPIError as error:
            cause = " ".join(str(error.orig).split())
            hint = f"; {self._remedy}" if self._is_sqlite and self._remedy else ""
            raise OutageError(f"the {self._owner}'s database failed: {cause}{hint}") from error

    @contextmanager
    def writing(self) -> Iterator[sql.Connection]:
        """A transaction, for one writer at a time."""
        with self.reading() as db:
            if self._is_sqlite:
                db.exec_driver_sql("PRAGMA secure_delete = ON")  # what is erased leaves the file
                db.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                db.execute(sql.select(sql.func.pg_advisory_xact_lock(self._lock)))
            yield db
            db.commit()


def version_in(formats: sql.Table, db: sql.Connection) -> int | None:
    """None if the tables have not been made."""
    if not sql.inspect(db).has_table(formats.name):
        return None
    version: int | None = db.scalar(sql.select(formats.c.version))
    return version
