from annotator.models import Flag
from tests.routes.decisions import API, JUDGES, MANAGERS, PAGE, Decision

REVIEW = PAGE + "review/<image_id>/"
ROUTES = {
    PAGE + "judge/": {"GET": Decision(JUDGES)},
    PAGE + "wall/": {"GET": Decision(JUDGES)},
    PAGE + "progress/": {"GET": Decision(MANAGERS)},
    PAGE + "review/": {"GET": Decision(MANAGERS)},
    REVIEW: {"GET": Decision(MANAGERS), "POST": Decision(MANAGERS, 302, form={"atb": 2})},
    REVIEW + "outlines/": {"GET": Decision(MANAGERS)},
    REVIEW + "outlines/<earlier_id>/": {"POST": Decision(MANAGERS, 302)},
    REVIEW + "flags/<flag_id>/": {"POST": Decision(MANAGERS, 302)},
    API + "next/": {"POST": Decision(JUDGES)},
    API + "tasks/": {"POST": Decision(JUDGES, json={"count": 1}), "DELETE": Decision(JUDGES, 204)},
    API + "skips/": {"DELETE": Decision(JUDGES, 204)},
    API + "judged/": {"GET": Decision(JUDGES)},
    API + "progress/": {"GET": Decision(MANAGERS)},
    API + "images/<image_id>/task/": {"GET": Decision(JUDGES)},
    API + "images/<image_id>/judgement/": {"PUT": Decision(JUDGES, json={"atb": 1})},
    API + "images/<image_id>/outlines/": {"PUT": Decision(JUDGES, json={"version": 2, "shapes": []})},
}


def arguments(dataset, image):
    return {
        "earlier_id": image.earlier_outlines.get().pk,
        "flag_id": Flag.objects.create(image=image, author="anna", comment="Blurred").pk,
    }
