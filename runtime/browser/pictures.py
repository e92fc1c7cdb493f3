"""Cuts an element's picture from a screenshot, and finds it in another. These block, and load OpenCV when called."""

from typing import Any, NamedTuple

from intents.browser.page import Box

_LEAST_CONTRAST = 4


class Sighting(NamedTuple):
    box: Box
    confidence: float


def cut(screenshot: bytes, box: Box) -> bytes:
    import cv2

    return bytes(cv2.imencode(".png", _part(_pixels(screenshot), box))[1])


def likeness(screenshot: bytes, box: Box, picture: bytes) -> float:
    part, wanted = _part(_pixels(screenshot), box), _pixels(picture)
    return float(1 - (abs(part.astype(int) - wanted) > 16).mean())


def sightings(screenshot: bytes, picture: bytes, threshold: float, most: int) -> list[Sighting]:
    """The best first. A picture of one colour is like any other, and so is found nowhere."""
    import cv2

    whole, wanted = _pixels(screenshot), _pixels(picture)
    if wanted.std(axis=(0, 1)).max() < _LEAST_CONTRAST:
        return []
    height, width = wanted.shape[:2]
    scores, found = cv2.matchTemplate(whole, wanted, cv2.TM_CCOEFF_NORMED), list[Sighting]()
    while len(found) < most:
        _, score, _, (x, y) = cv2.minMaxLoc(scores)
        if score < threshold:
            break
        found.append(Sighting(Box(x, y, width, height), round(score, 2)))
        scores[max(y - height // 2, 0) : y + height // 2 + 1, max(x - width // 2, 0) : x + width // 2 + 1] = 0
    return found


def _pixels(png: bytes) -> Any:
    import cv2
    import numpy

    return cv2.imdecode(numpy.frombuffer(png, numpy.uint8), cv2.IMREAD_COLOR)


def _part(pixels: Any, box: Box) -> Any:
    return pixels[box.y : box.y + box.height, box.x : box.x + box.width]
