from django.urls import URLPattern, path

from annotator.jobs import api as calls

_JOBS = "datasets/<slug:slug>/jobs/"

pages: list[URLPattern] = []
api = [
    path(_JOBS, calls.JobListView.as_view(), name="jobs"),
    path(f"{_JOBS}<int:job_id>/", calls.JobView.as_view(), name="job"),
    path(f"{_JOBS}<int:job_id>/cancel/", calls.CancelView.as_view(), name="cancel-job"),
]
