"""Taking part in the `signs` dataset as a challenge."""

from django.utils import timezone

from tests.judging import API


def set_up(manager, *, closes_in=None, **settings):
    if closes_in is not None:
        settings["closes_at"] = (timezone.now() + closes_in).isoformat()
    answer = manager.patch(f"{API}/", settings)
    assert answer.status_code == 200, answer.content


def upload(client, method="ours", shift=0, names=("a.png",), **fields):
    """On each named image a block that fits its text, moved by `shift`, and a doubtful one that does not."""
    blocks = [
        {"points": [[left, 10], [left + 70, 10], [left + 70, 40], [left, 40]], "score": score}
        for left, score in ((10 + shift, 0.9), (110, 0.2))
    ]
    body = {"method": method, "images": dict.fromkeys(names, blocks), **fields}
    return client.post(f"{API}/submissions/", body)
