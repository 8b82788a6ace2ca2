"""Log lines that hold no secrets."""

import logging
import re

from annotator.web.outages import outage

# The secret of a one-time link is a long part of its path. Mistyped links reach the log too.
_SECRET = re.compile(r"(?<=/)[\w:-]{32,}")


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        error = record.exc_info[1] if record.exc_info else None
        if outage(error):
            # Every request fails alike until it is over, and their tracebacks would add nothing.
            line = " ".join(f"{record.getMessage()}: {error}".split())
            record = logging.makeLogRecord(vars(record) | {"msg": line, "args": (), "exc_info": None})
        return _SECRET.sub("[hidden]", super().format(record))
