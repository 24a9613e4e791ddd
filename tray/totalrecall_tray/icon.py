"""The icon: a white loop on a coloured tile, which stands out on light and dark panels alike.

Each state has its own shape as well as its own colour.
"""

from functools import cache

from PIL import Image, ImageDraw

from totalrecall_tray.panel import State

TILES: dict[State, str] = {"running": "#4f5bd5", "paused": "#b36b00", "stopped": "#6b7080", "attention": "#d1343c"}
_DRAWN_AT = 256  # and scaled down, which smooths the edges


@cache
def draw_icon(state: State, size: int, *, opaque: bool = False) -> Image.Image:
    """Draw the icon. `opaque` fills the corners, for panels that would paint them black."""
    image = Image.new("RGBA", (_DRAWN_AT, _DRAWN_AT))
    pen = ImageDraw.Draw(image)
    pen.rounded_rectangle((0, 0, 255, 255), radius=0 if opaque else 60, fill=TILES[state])
    if state == "running":
        pen.arc((44, 44, 212, 212), start=225, end=180, fill="white", width=26)
        pen.ellipse((102, 102, 154, 154), fill="white")
    elif state == "paused":
        for left in (72, 142):
            pen.rounded_rectangle((left, 60, left + 42, 196), radius=10, fill="white")
    elif state == "stopped":
        pen.rounded_rectangle((72, 72, 184, 184), radius=14, fill="white")
    else:
        pen.rounded_rectangle((108, 44, 148, 156), radius=16, fill="white")
        pen.ellipse((105, 172, 151, 218), fill="white")
    return image.resize((size, size), Image.Resampling.LANCZOS)
