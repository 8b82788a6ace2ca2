"""Pictures with lines of text drawn on them."""

from PIL import Image, ImageDraw, ImageFont


def lettered(*lines, size=(320, 240), height=18):
    """Each line is its text, the middle of it, and how many degrees it is turned clockwise."""
    picture = Image.new("RGB", size, "#dde3e8")
    for text, middle, degrees in lines:
        stencil = Image.new("L", size)
        ImageDraw.Draw(stencil).text(middle, text, 255, ImageFont.load_default(height), anchor="mm")
        picture.paste("#15181d", mask=stencil.rotate(-degrees, Image.Resampling.BICUBIC, center=middle))
    return picture
