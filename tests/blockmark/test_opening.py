"""Which commands create a site, and which databases they refuse."""

import re
import sqlite3
from contextlib import closing

import pytest

from benchmarks.server import Server
from benchmarks.services import postgresql

OTHER_APP = """
    CREATE TABLE auth_user (id integer PRIMARY KEY, username text);
    CREATE TABLE shop_order (id integer PRIMARY KEY);
"""


@pytest.mark.parametrize(
    ("command", "error"),
    [
        *((command, "There is no site in") for command in ["backup a.zip", "token ada", "worker", "shell"]),
        ("leaderboard signs", "There is no site in"),
        ("restore missing.zip", "No such file"),
        ("user", "required: NAME"),
        *((command, None) for command in ["serve --help", "check --deploy", "makemigrations --check"]),
    ],
)
def test_a_mistyped_data_folder_stays_as_it_was(tmp_path, command, error):
    # One that is there already shows more than one that is not: SQLite would make its file in it.
    site = Server(tmp_path)
    site.home.mkdir()
    result = site.attempt(*command.split())
    assert error in result.stderr if error else result.returncode == 0
    assert list(tmp_path.rglob("*")) == [site.home]


def test_a_backup_of_a_data_folder_that_is_not_there_makes_none_and_spares_the_archive(tmp_path):
    site, archive = Server(tmp_path / "site"), tmp_path / "good.zip"
    site.run("user", "ada")
    report = site.run("backup", archive)
    assert str(site.home) in report
    assert "It holds 1 account, 0 datasets" in report
    before, mistyped = archive.read_bytes(), Server(tmp_path / "mistyped")
    assert mistyped.attempt("backup", archive).returncode == 1
    assert (archive.read_bytes(), mistyped.home.exists()) == (before, False)


def test_another_programs_database_is_refused_and_not_touched(tmp_path):
    path = tmp_path / "shop.sqlite3"
    with closing(sqlite3.connect(path)) as database:
        database.executescript(OTHER_APP)
    before, site = path.read_bytes(), Server(tmp_path, environment={"DATABASE_URL": f"sqlite:///{path}"})
    for command in "user ada --admin", "migrate":
        refusal = site.attempt(*command.split()).stderr
        assert f"{path}, which is another program's: it has a table named shop_order" in refusal
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_tables_that_the_first_release_added_to_such_a_database_count_only_if_they_hold_work(tmp_path):
    site = Server(tmp_path, environment={"DATABASE_URL": f"sqlite:///{tmp_path / 'shop'}"})
    site.run("load", "signs")
    with closing(sqlite3.connect(tmp_path / "shop", isolation_level=None)) as database:
        database.execute("INSERT INTO django_migrations VALUES (999, 'shop', '0001_initial', '2020-01-01')")
        site.run("user", "ada")
        database.execute("DELETE FROM annotator_dataset")
    assert "another program's" in site.attempt("user", "ada", "--admin").stderr


@pytest.mark.services
def test_on_postgresql_the_database_is_named_and_only_an_empty_one_is_taken(tmp_path):
    psycopg = pytest.importorskip("psycopg")
    with postgresql() as server:
        shop = Server(tmp_path / "shop", environment=server.add_database("shop"))
        assert "no site in the PostgreSQL database shop" in shop.attempt("backup", "a.zip").stderr
        with psycopg.connect(shop.environment["DATABASE_URL"]) as connection:
            connection.execute(OTHER_APP)
        assert "shop_order" in shop.attempt("user", "ada", "--admin").stderr
        assert not shop.home.exists()

        # An ordinary role, as a host gives one.
        with psycopg.connect(server.environment["DATABASE_URL"], autocommit=True) as connection:
            connection.execute("CREATE ROLE lab LOGIN")
            connection.execute("CREATE DATABASE lab OWNER lab")
        url = f"postgres://lab:hunter2@127.0.0.1:{server.port}/lab"
        with Server(tmp_path / "lab", environment={"DATABASE_URL": url}) as site:
            site.run("backup", "a.zip")
        assert f"PostgreSQL database lab on 127.0.0.1:{server.port}" in site.log.read_text()
        assert "hunter2" not in site.log.read_text()


def schema_of(site):
    """Not the order of a table's columns, which depends on how it was made."""
    with closing(sqlite3.connect(site.home / "blockmark.sqlite3")) as database:
        statements = database.execute("SELECT sql FROM sqlite_master WHERE sql NOT NULL").fetchall()
        permissions = database.execute("SELECT codename FROM auth_permission").fetchall()
    return {tuple(sorted(re.findall(r"\w+", sql))) for (sql,) in statements}, set(permissions)


def test_a_new_site_has_the_tables_that_the_migrations_would_make(tmp_path):
    new, migrated = Server(tmp_path / "new"), Server(tmp_path / "migrated")
    new.run("user", "ada")
    migrated.run("migrate")
    assert schema_of(new) == schema_of(migrated)
