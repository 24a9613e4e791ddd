"""A pop-up menu for plain X11, drawn with Pillow, as no toolkit can be counted on there."""

from itertools import accumulate

from PIL import Image, ImageDraw, ImageFont
from Xlib import XK, X
from Xlib.display import Display

from totalrecall_tray.icon import TILES
from totalrecall_tray.panel import Item

ROW, SEPARATOR, MARGIN, INDENT = 26, 9, 4, 30
NOTHING = -1
_POINTER = X.ButtonPressMask | X.ButtonReleaseMask | X.PointerMotionMask
_STEPS = {XK.XK_Down: 1, XK.XK_Up: -1}


class PopupMenu:
    def __init__(self, items: tuple[Item, ...], x: int, y: int) -> None:
        self._items = items
        self._font = ImageFont.load_default(14)
        self._tops = list(accumulate((ROW if item.label else SEPARATOR for item in items), initial=MARGIN))
        self._width = 2 * INDENT + max(round(self._font.getlength(item.label)) for item in items)
        self._height = self._tops[-1] + MARGIN
        self._selected = NOTHING
        self._display = Display()
        screen = self._display.screen()
        left = max(min(x, screen.width_in_pixels - self._width), 0)
        top = y if y + self._height <= screen.height_in_pixels else max(y - self._height, 0)
        self._window = screen.root.create_window(
            *(left, top, self._width, self._height, 0, screen.root_depth),
            override_redirect=True,
            event_mask=X.ExposureMask,
        )
        self._context = self._window.create_gc()

    def choose(self) -> int:
        """Return the position of the item chosen, by pointer or keys, or NOTHING."""
        self._window.map()
        modes = (X.GrabModeAsync, X.GrabModeAsync)
        # Without the pointer, a click elsewhere could not close it.
        if self._window.grab_pointer(False, _POINTER, *modes, X.NONE, X.NONE, X.CurrentTime) != X.GrabSuccess:
            return NOTHING
        self._window.grab_keyboard(False, *modes, X.CurrentTime)
        while True:
            event = self._display.next_event()
            key = self._display.keycode_to_keysym(event.detail, 0) if event.type == X.KeyPress else None
            if event.type == X.ButtonRelease and event.detail <= X.Button3:
                return self._item_at(event.event_x, event.event_y)
            if key in (XK.XK_Return, XK.XK_Escape):
                return self._selected if key == XK.XK_Return else NOTHING
            before = self._selected
            if event.type == X.MotionNotify:
                self._selected = self._item_at(event.event_x, event.event_y)
            elif key in _STEPS:
                self._selected = self._next_enabled(_STEPS[key])
            if event.type == X.Expose or self._selected != before:
                self._window.put_pil_image(self._context, 0, 0, self._draw())

    def close(self) -> None:
        self._display.close()  # which takes the window and the grabs with it

    def _item_at(self, x: int, y: int) -> int:
        rows = (n for n, item in enumerate(self._items) if item.enabled and self._tops[n] <= y < self._tops[n + 1])
        return next(rows, NOTHING) if 0 <= x < self._width else NOTHING

    def _next_enabled(self, step: int) -> int:
        enabled = [position for position, item in enumerate(self._items) if item.enabled]
        if self._selected not in enabled:
            return enabled[0 if step > 0 else -1]
        return enabled[(enabled.index(self._selected) + step) % len(enabled)]

    def _draw(self) -> Image.Image:
        image = Image.new("RGB", (self._width, self._height), "#fafafa")
        pen = ImageDraw.Draw(image)
        pen.rectangle((0, 0, self._width - 1, self._height - 1), outline="#b5b5b5")
        for position, (item, top) in enumerate(zip(self._items, self._tops, strict=False)):
            if not item.label:
                pen.line((1, top + SEPARATOR // 2, self._width - 2, top + SEPARATOR // 2), fill="#dcdcdc")
                continue
            ink, middle = "#1b1c22" if item.enabled else "#7a7a7a", top + ROW // 2
            if position == self._selected:
                ink = "white"
                pen.rectangle((1, top, self._width - 2, top + ROW - 1), fill=TILES["running"])
            if item.checked:
                pen.line((10, middle, 14, middle + 4, 21, middle - 5), fill=ink, width=2)
            pen.text((INDENT, middle), item.label, fill=ink, font=self._font, anchor="lm")
        return image
