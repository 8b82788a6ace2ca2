"""Files as people send them."""

import io

from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import ExifTags, Image

from tests.files import as_bytes

API = "/api/v1/datasets/signs/"


def post(client, call, files, **fields):
    """`files` maps names to text or bytes. `call` may end in a query."""
    parts = [SimpleUploadedFile(name, as_bytes(content)) for name, content in files.items()]
    return client.post(
        API + (call if "?" in call else f"{call}/"), {"file": parts, **fields}, format="multipart"
    )


def saved(picture, file_format, orientation=None, **options):
    if orientation:
        options["exif"] = Image.Exif()
        options["exif"][ExifTags.Base.Orientation] = orientation
    file = io.BytesIO()
    picture.save(file, file_format, **options)
    return file.getvalue()


def turned_photo():
    """Stored as 200 × 100, and upright 100 × 200."""
    return saved(Image.new("RGB", (200, 100), "grey"), "JPEG", orientation=6)
