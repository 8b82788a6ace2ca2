"""Counts from tally sheets, which stand on the leaderboard as reported."""

from collections.abc import Sequence

from annotator.access import Visit
from annotator.errors import Forbidden, Refusal
from annotator.reading import Entry, ReadingOptions
from annotator.transactions import writing
from annotator.uploads.submissions import method_name
from scoring.models import Report
from scoring.tally import read_tally

MOST_METHODS = 200


def add_reports(visit: Visit, entries: Sequence[Entry], options: ReadingOptions) -> list[Report]:
    """Each method in the sheet replaces what was reported for it before."""
    tallies = read_tally(entries, options)
    if len(tallies) > MOST_METHODS:
        raise Refusal(f"The sheet names {len(tallies):,} methods, over the limit of {MOST_METHODS}.")
    counts = {method_name(name): tally.counts.tolist() for name, tally in tallies.items()}
    if len(counts) < len(tallies):
        raise Refusal("Two methods in the sheet have names that look the same. Spell each in one way.")
    reports = [
        Report(dataset=visit.dataset, method=name, counts=own, owner=visit.user)
        for name, own in counts.items()
    ]
    with writing(visit.dataset):
        for earlier in visit.dataset.reports.filter(method__in=counts).defer("counts"):
            _check_owner(visit, earlier)
        return Report.objects.bulk_create(
            reports,
            update_conflicts=True,
            unique_fields=["dataset", "method"],
            update_fields=["counts", "updated_at"],
        )


def delete_report(visit: Visit, report: Report) -> None:
    _check_owner(visit, report)
    with writing(visit.dataset):
        report.delete()


def _check_owner(visit: Visit, report: Report) -> None:
    if not visit.may_change(report.owner_id):
        raise Forbidden(
            f"Somebody else reported the counts of {report.method}. Only they or a manager may change them."
        )
