"""Lays a draft out in a house style: headings, lists, line wraps and letter case."""

import re
from functools import cache
from importlib.resources import files

import msgspec

from vte_models.fictional.draft import Line


class Style(msgspec.Struct, forbid_unknown_fields=True):
    weight: float
    headings: dict[str, str]  # the sections to write, in order; "" writes one with no heading
    voice: frozenset[str] = frozenset()  # facts that unlock wordings, such as "translated"
    impression: float = 1.0  # the share of reports that have one
    after_heading: str = ": "
    between_sections: str = "\n\n"
    between_sentences: str = " "
    between_organs: str = " "
    organ_heading: str = ""  # such as "{}: "
    bullet: str = ""  # such as "{}. ", which numbers the impression
    wrap: int = 0
    upper_case: bool = False


@cache
def house_styles() -> dict[str, Style]:
    return msgspec.toml.decode(files(__package__).joinpath("styles.toml").read_bytes(), type=dict[str, Style])


def lay_out(lines: list[Line], style: Style) -> tuple[str, list[int]]:
    """The text, and where each line's sentence starts in it."""
    text = section = organ = ""
    starts = []
    item = 0
    for line in lines:
        listed = style.bullet and line.section == "impression"
        if line.section != section:
            heading = style.headings[line.section]
            text += (style.between_sections if text else "") + (heading and heading + style.after_heading)
        elif listed:
            text += "\n"
        else:
            text += style.between_sentences if line.heading == organ else style.between_organs
        if listed:
            item += 1
            text += style.bullet.format(item)
        elif line.heading and line.heading != organ:
            text += style.organ_heading.format(line.heading)
        section, organ = line.section, line.heading
        starts.append(len(text))
        # A title on a line of its own takes no full stop.
        bare = line.text[-1] in ".?" or (section == "exam" and "\n" in style.between_sections)
        text += line.text if bare else line.text + "."
    if style.wrap:
        # A break takes the place of a space, so the offsets hold.
        text = re.sub(rf"(?m)(?:^|(?<= ))(?=.{{{style.wrap + 1}}})(.{{1,{style.wrap}}}) ", "\\1\n", text)
    return text.upper() if style.upper_case else text, starts
