"""Files as people send them."""

import io
import zipfile

from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import ExifTags, Image

API = "/api/v1/datasets/signs/"


def post(client, call, files, **fields):
    """`files` maps names to text or bytes."""
    parts = [
        SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
        for name, content in files.items()
    ]
    return client.post(f"{API}{call}/", {"file": parts, **fields}, format="multipart")


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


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
