from annotator import vision
from tests.factories import picture_bytes
from tests.routes.decisions import API, MANAGERS, MEMBERS, OWNERS, PAGE, RESEARCHERS, SUBMITTERS, Decision

BOX = {"file": ("a.txt", b"5,5,60,30")}
VIDEO = {"file": ("a.mp4", b"\0\0\0\x08ftyp")}
HAS_EXTRA = vision.is_installed()
ROUTES = {
    PAGE + "upload/": {"GET": Decision(SUBMITTERS)},
    API + "images/": {
        "GET": Decision(MEMBERS),
        "POST": Decision(MANAGERS, 201, form={"file": ("b.png", picture_bytes("b"))}),
    },
    API + "exports/images.zip": {"GET": Decision(MEMBERS)},
    API + "videos/": {"POST": Decision(MANAGERS, 202 if HAS_EXTRA else 400, form=VIDEO)},
    API + "detectors/": {
        "POST": Decision(RESEARCHERS, 202 if HAS_EXTRA else 400, {"detectors": ["skeleton"]})
    },
    API + "truth/": {"POST": Decision(MANAGERS, form=BOX)},
    API + "atb/": {"POST": Decision(MANAGERS, json={"a.png": 1})},
    API + "submissions/": {
        "GET": Decision(SUBMITTERS),
        "POST": Decision(SUBMITTERS, 201, form=BOX | {"method": "craft"}),
    },
    API + "submissions/<submission_id>/": {
        "GET": Decision(OWNERS),
        "PATCH": Decision(OWNERS, json={"note": "Epoch 2"}),
        "DELETE": Decision(OWNERS, 204),
    },
    API + "submissions/<submission_id>/original/": {"GET": Decision(OWNERS)},
    API + "methods/<method_id>/": {
        "GET": Decision(OWNERS),
        "PATCH": Decision(OWNERS, json={"description": "Ours"}),
        "DELETE": Decision(OWNERS, 204),
    },
}


def arguments(dataset, image):
    method = dataset.methods.get(name="east")
    return {"method_id": method.pk, "submission_id": method.submissions.get().pk}
