from django.urls import path

from annotator.challenges.views import publish
from annotator.datasets import api as calls
from annotator.datasets import image_views, member_views, views

pages = [
    path("", views.home, name="home"),
    path("new/", views.new_dataset, name="new-dataset"),
    path("d/<slug:slug>/", views.dataset_home, name="dataset"),
    path("d/<slug:slug>/settings/", views.settings, name="settings"),
    path("d/<slug:slug>/settings/publish/", publish, name="publish"),
    path("d/<slug:slug>/settings/delete/", views.delete_dataset, name="delete-dataset"),
    path("d/<slug:slug>/images/", image_views.images, name="images"),
    path("d/<slug:slug>/images/change/", image_views.change_images, name="change-images"),
    path("d/<slug:slug>/images/figure/", image_views.to_figure, name="images-to-figure"),
    path("d/<slug:slug>/images/delete/", image_views.delete_images, name="delete-images"),
    path("d/<slug:slug>/images/<int:image_id>/exclude/", image_views.exclude_image, name="exclude-image"),
    path("d/<slug:slug>/images/<int:image_id>/delete/", image_views.delete_image, name="delete-image"),
    path("d/<slug:slug>/members/", member_views.member_list, name="members"),
    path("d/<slug:slug>/members/add/", member_views.add_member, name="add-member"),
    path("d/<slug:slug>/members/change/", member_views.change_member, name="change-member"),
    path(
        "d/<slug:slug>/members/invitations/<int:invitation_id>/withdraw/",
        member_views.withdraw_invitation,
        name="withdraw-invitation",
    ),
]
api = [
    path("datasets/", calls.DatasetListView.as_view(), name="datasets"),
    path("datasets/<slug:slug>/", calls.DatasetDetailView.as_view(), name="dataset"),
    path("datasets/<slug:slug>/members/", calls.MemberListView.as_view(), name="members"),
    path("datasets/<slug:slug>/members/<str:username>/", calls.MemberView.as_view(), name="member"),
    path("datasets/<slug:slug>/invitations/", calls.InvitationsView.as_view(), name="invitations"),
    path("datasets/<slug:slug>/images/<int:image_id>/", calls.ImageView.as_view(), name="image"),
]
