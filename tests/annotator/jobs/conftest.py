import pytest
from django.core.management import call_command
from django_tasks_db.management.commands import db_worker


@pytest.fixture
def work(transactional_db, monkeypatch):
    """Runs the queue's own worker in this process, until the queue is empty or for so many steps."""
    monkeypatch.setattr(db_worker.Worker, "configure_signals", lambda _: None)
    return lambda steps=None: call_command(
        "db_worker", batch=True, max_tasks=steps, startup_delay=False, verbosity=0
    )
