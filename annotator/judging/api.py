"""The REST calls for judging."""

from typing import Annotated

import msgspec
from django.db.models import F, Q
from drf_spectacular.utils import OpenApiResponse, extend_schema
from msgspec import Meta
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.access import Access
from annotator.errors import Conflict
from annotator.judging import queue
from annotator.judging.answers import save_answer
from annotator.judging.drawings import save_outlines
from annotator.judging.progress import Progress, progress_of
from annotator.judging.schema import Answer, Receipt, UnknownBlocks
from annotator.judging.tasks import Task, task_for
from annotator.models import Judgement
from annotator.truth.outlines import Outlines
from annotator.web.api_defaults import JSONParser
from annotator.web.rest import DatasetView
from annotator.web.structs import Id, body_of

ImageIds = Annotated[list[Id], Meta(max_length=5_000)]


class TaskOrder(msgspec.Struct, forbid_unknown_fields=True):
    """`have` lists images that the caller holds already: their reservations are renewed."""

    count: Annotated[int, Meta(ge=0, le=20)] = 1
    have: ImageIds = []
    blocks_only: Annotated[bool, Meta(description="Ask for no counts.")] = False


class Tasks(msgspec.Struct):
    tasks: list[Task]
    reserved: Annotated[list[int], Meta(description="The images of `have` that the caller still holds.")]
    left: Annotated[int, Meta(description="Images that are left for the caller.")]
    held: Annotated[int, Meta(description="How many of those other people have reserved.")]
    skipped: Annotated[int, Meta(description="Unfinished images that the caller skipped.")]


class Release(msgspec.Struct):
    keep: ImageIds = []


class JudgedImageSerializer(serializers.Serializer[object]):
    id = serializers.IntegerField(source="image_id")
    name = serializers.CharField()


class OtherUser(Conflict):
    """The browser's login is no longer that of the person who opened the page."""


@extend_schema(tags=["judging"])
class JudgingView(DatasetView):
    parser_classes = [JSONParser]

    def check_permissions(self, request: Request) -> None:
        # A page's queued saves can outlast its login, and must not be stored under the next person's name.
        author = request.headers.get("X-Blockmark-User")
        if author and request.user.is_authenticated and author != str(request.user.pk):
            raise OtherUser("Somebody else has signed in in this browser. Sign in as yourself again.")
        super().check_permissions(request)

    def handle_exception(self, error: Exception) -> Response:
        response = super().handle_exception(error)
        if isinstance(error, OtherUser):
            response.data["code"] = "other_user"
        elif isinstance(error, UnknownBlocks):
            response.data["unknown_blocks"] = error.blocks
        return response


class NextView(JudgingView):
    access = {"POST": Access.JUDGE}

    @extend_schema(request=None, responses={200: Task, 204: OpenApiResponse(description="Nothing is left.")})
    def post(self, request: Request, slug: str) -> Response:
        """Reserve the next image for the caller, or give again the one that they hold."""
        for assignment in queue.reserve(self.visit, 1):
            return Response(task_for(self.visit, assignment))
        return Response(status=status.HTTP_204_NO_CONTENT)


class TasksView(JudgingView):
    access = {"POST": Access.JUDGE, "DELETE": Access.JUDGE}

    @extend_schema(request=TaskOrder, responses=Tasks)
    def post(self, request: Request, slug: str) -> Response:
        """Reserve several images ahead."""
        visit, order = self.visit, body_of(request, TaskOrder)
        reserved = queue.renew(visit, order.have, blocks_only=order.blocks_only)
        assignments = queue.reserve(visit, order.count, have=order.have, blocks_only=order.blocks_only)
        left = queue.open_images(visit, blocks_only=order.blocks_only)
        return Response(
            Tasks(
                tasks=[task_for(visit, assignment) for assignment in assignments],
                reserved=reserved,
                # A save that lands meanwhile must not put this out of step with `reserved`.
                left=left.exclude(pk__in=reserved).count() + len(reserved),
                held=left.filter(pk__in=queue.held_by_others(visit)).count(),
                skipped=queue.open_images(visit, skipped=True).count(),
            )
        )

    @extend_schema(request=Release, responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        """Give up the caller's reservations, except those of the images in an optional `{"keep": [ids]}`."""
        queue.release(self.visit, keep=body_of(request, Release).keep)
        return Response(status=status.HTTP_204_NO_CONTENT)


class SkipsView(JudgingView):
    access = {"DELETE": Access.JUDGE}

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        """Put the images that the caller skipped back in their queue."""
        queue.restore_skipped(self.visit)
        return Response(status=status.HTTP_204_NO_CONTENT)


class JudgedView(JudgingView):
    access = {"GET": Access.JUDGE}

    @extend_schema(responses=JudgedImageSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """List the images that the caller has worked on, the latest first."""
        judged = (
            Judgement.objects.filter(image__dataset=self.visit.dataset, annotator=self.visit.user)
            .exclude(Q(atb=None) & Q(verdicts={}))
            .order_by("-updated_at")
            .values("image_id", name=F("image__name"))
        )
        return self.get_paginated_response(
            JudgedImageSerializer(self.paginate_queryset(judged), many=True).data
        )


class TaskView(JudgingView):
    access = {"GET": Access.JUDGE, "POST": Access.JUDGE}

    @extend_schema(responses=Task)
    def get(self, request: Request, slug: str, image_id: int) -> Response:
        """Look at one image's task. It reserves nothing."""
        return Response(task_for(self.visit, queue.preview(self.visit, image_id)))

    @extend_schema(request=None, responses=Task)
    def post(self, request: Request, slug: str, image_id: int) -> Response:
        """Open one image. Whatever it still needs of the caller is reserved for them."""
        return Response(task_for(self.visit, queue.revisit(self.visit, image_id)))


class JudgementView(JudgingView):
    access = {"PUT": Access.JUDGE}

    @extend_schema(request=Answer, responses=Receipt)
    def put(self, request: Request, slug: str, image_id: int) -> Response:
        """Save the caller's count and verdicts. It is safe to repeat."""
        return Response(save_answer(self.visit, image_id, body_of(request, Answer)))


class OutlinesView(JudgingView):
    access = {"PUT": Access.JUDGE}

    @extend_schema(request=Outlines, responses=Task)
    def put(self, request: Request, slug: str, image_id: int) -> Response:
        """Replace an image's outlines, as the caller's task shows them.

        Where the caller may not change the truth alone, they are kept as a drawing that awaits approval.
        An edit of an earlier version is refused with 409.
        """
        save_outlines(self.visit, image_id, body_of(request, Outlines))
        return Response(task_for(self.visit, queue.revisit(self.visit, image_id)))


class ProgressView(JudgingView):
    access = {"GET": Access.MANAGE}

    @extend_schema(responses=Progress)
    def get(self, request: Request, slug: str) -> Response:
        """What is left, each annotator's pace, and how well they agree."""
        return Response(progress_of(self.visit.dataset))
