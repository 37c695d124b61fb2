"""Self-contained HTML pages, from the templates in this folder. Every value is escaped."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from jobs.files import private_file
from vte_models.errors import VteError

_TEMPLATES = Environment(
    loader=PackageLoader(__name__, "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {
    "number": "{:,}".format,
    "percent": "{:.1%}".format,
    "moment": "{:%Y-%m-%d %H:%M}".format,
    "words": lambda code: code.replace("_", " "),
}


def check_page_name(path: Path) -> None:
    """A slip on the command line must not put a page in the place of a file of reports."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise VteError("The page's file name must end in .html, as in page.html.")


def write_page(path: Path, template: str, **values: Any) -> None:
    with private_file(path) as file:
        file.write(_TEMPLATES.get_template(template).render(values).encode(errors="replace"))
