"""The words in which each part of the product says who may call its routes."""

from typing import Any, NamedTuple

# A stranger is not signed in. An outsider is, and manages another dataset.
# A participant owns the method that the routes name. A rival is a participant who does not.
ADMINISTRATORS = {"administrator"}
MANAGERS = ADMINISTRATORS | {"manager"}
RESEARCHERS = MANAGERS | {"researcher"}
JUDGES = MANAGERS | {"annotator"}
OWNERS = RESEARCHERS | {"participant"}
SUBMITTERS = OWNERS | {"rival"}
MEMBERS = SUBMITTERS | JUDGES
ACCOUNTS = MEMBERS | {"outsider"}
ANYONE = ACCOUNTS | {"stranger"}
PUBLIC = {"anyone, if the dataset is public"}
LINK_HOLDERS = set()  # Nobody here has the link's secret.

PAGE, API = "d/<slug>/", "api/v1/datasets/<slug>/"


class Decision(NamedTuple):
    """Who may use a method of a route, and the status that this request then gets."""

    who: set[str]
    status: int | set[int] = 200
    json: Any = None
    form: dict | None = None  # A value that is a pair is a file's name and content.
    query: str = ""
