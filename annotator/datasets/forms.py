"""Forms for datasets and their members."""

from django import forms
from django.utils.text import slugify

from annotator.datasets.lifecycle import SETTINGS
from annotator.models import Dataset, Invitation, Role


class NewDatasetForm(forms.ModelForm[Dataset]):
    slug = forms.SlugField(
        required=False,
        max_length=50,
        label="Short name",
        help_text="For addresses and commands. Left empty, it is made from the name.",
    )

    class Meta:
        model = Dataset
        fields = ["name", "slug", "annotators_per_image", "public"]
        widgets = {"name": forms.TextInput({"autofocus": True})}

    def clean_slug(self) -> str:
        slug: str = self.cleaned_data["slug"] or slugify(self.cleaned_data.get("name", ""))[:50]
        if not slug:
            raise forms.ValidationError("Give a short name of Latin letters, digits and hyphens.")
        return slug


class SettingsForm(forms.ModelForm[Dataset]):
    class Meta:
        model = Dataset
        fields = SETTINGS
        widgets = {"description": forms.Textarea({"rows": 2}), "guidelines": forms.Textarea({"rows": 6})}


class InvitationForm(forms.ModelForm[Invitation]):
    role = forms.ChoiceField(choices=Role.choices)

    class Meta:
        model = Invitation
        fields = ["note", "role"]
        help_texts = {"note": "Optional: a reminder of whom you sent it to."}


class MemberForm(forms.Form):
    username = forms.CharField(max_length=150)
    role = forms.ChoiceField(choices=Role.choices)
