"""What the name of an image or a method may be."""

import unicodedata


def is_storable(name: str, longest: int) -> bool:
    """Short enough, and with no control character or half of a surrogate pair."""
    return len(name) <= longest and not any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name)
