"""The digest that is stored in place of an API token or an invitation's secret."""

import hashlib


def digest_of_secret(secret: str) -> str:
    # They are at least 192 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
