from django.utils import timezone

from annotator.jobs.models import Job
from tests.routes.decisions import API, MANAGERS, RESEARCHERS, Decision

ROUTES = {
    API + "jobs/": {"GET": Decision(RESEARCHERS)},
    API + "jobs/<job_id>/": {"GET": Decision(RESEARCHERS), "DELETE": Decision(MANAGERS, 204)},
    API + "jobs/<job_id>/cancel/": {"POST": Decision(MANAGERS)},
}


def arguments(dataset, image):
    job = Job.objects.create(dataset=dataset, kind="counting", state=Job.State.DONE, ended_at=timezone.now())
    return {"job_id": job.pk}
