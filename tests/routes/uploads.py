from tests.factories import picture_bytes
from tests.routes.decisions import API, MANAGERS, MEMBERS, PAGE, RESEARCHERS, Decision

BOX = {"file": ("a.txt", b"5,5,60,30")}
ROUTES = {
    PAGE + "upload/": {"GET": Decision(RESEARCHERS)},
    API + "images/": {
        "GET": Decision(MEMBERS),
        "POST": Decision(MANAGERS, 201, form={"file": ("b.png", picture_bytes("b"))}),
    },
    API + "truth/": {"POST": Decision(MANAGERS, form=BOX)},
    API + "atb/": {"POST": Decision(MANAGERS, json={"a.png": 1})},
    API + "submissions/": {
        "GET": Decision(RESEARCHERS),
        "POST": Decision(RESEARCHERS, 201, form=BOX | {"method": "craft"}),
    },
    API + "submissions/<submission_id>/": {
        "GET": Decision(RESEARCHERS),
        "DELETE": Decision(RESEARCHERS, 204),
    },
    API + "submissions/<submission_id>/original/": {"GET": Decision(RESEARCHERS)},
    API + "methods/<method_id>/": {
        "GET": Decision(RESEARCHERS),
        "PATCH": Decision(RESEARCHERS, json={"description": "Ours"}),
        "DELETE": Decision(RESEARCHERS, 204),
    },
}


def arguments(dataset, image):
    method = dataset.methods.get(name="east")
    return {"method_id": method.pk, "submission_id": method.submissions.get().pk}
