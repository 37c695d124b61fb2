"""What the manual names exists: pages, anchors, commands, options and settings. So do the pages that the code names."""

import re
import shlex
import tomllib
from urllib.parse import urlsplit

import pytest
from typer.main import get_command

from jobs.cli import app
from jobs.settings import Settings
from tests.docs.blocks import PAGES, REASONS, ROOT, blocks, commands, tokens

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def inline(page, *types):
    return [child for token in tokens(page) for child in token.children or () if child.type in types]


def links(page):
    for token in inline(page, "link_open", "image"):
        link = urlsplit(token.attrGet("href") or token.attrGet("src"))
        if not link.scheme:
            yield (page.parent / link.path).resolve() if link.path else page, link.fragment


def anchors(page):
    found = tokens(page)
    headings = [found[number + 1].content for number, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def check_against_the_cli(words):
    command = get_command(app)
    while words and hasattr(command, "commands") and not words[0].startswith("-"):
        name, *words = words
        assert name in command.commands, f"there is no subcommand {name}"
        command = command.commands[name]
    known = {"--help", *(name for option in command.params for name in option.opts + option.secondary_opts)}
    assert {word.partition("=")[0] for word in words if word.startswith("--")} <= known


@each_page
def test_links_and_anchors_resolve(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{target.name} has no #{anchor}"


def test_the_readme_links_to_every_page():
    assert {target for target, _ in links(ROOT / "README.md")} | {ROOT / "README.md"} >= set(PAGES)


def test_pages_named_in_the_source_exist():
    files = [file for folder in ("dags", "jobs", "sql", "vte_models") for file in (ROOT / folder).rglob("*.*")]
    texts = [file.read_text(encoding="utf-8") for file in files if file.suffix in (".py", ".toml", ".sql", ".html")]
    named = {ROOT / name for text in texts for name in re.findall(r"docs/[\w-]+\.md", text)}
    assert named and named <= set(PAGES)


@each_page
def test_commands_in_the_prose_exist(page):
    for code in inline(page, "code_inline"):
        if code.content.startswith("vte "):
            check_against_the_cli(code.content.split()[1:])


@each_page
def test_blocks_that_are_not_run_name_what_exists(page):
    for block in filter(lambda block: block.not_run, blocks(page)):
        assert block.not_run in REASONS
        if block.language == "toml":
            Settings(**tomllib.loads(block.text))
            continue
        for words in (shlex.split(command, comments=True) for command in commands(block.text)):
            match words:
                case ["make", target, *_]:
                    assert f"\n{target}:" in (ROOT / "Makefile").read_text()
                case ["python", "-m", module, *_]:
                    assert (ROOT / module.replace(".", "/")).with_suffix(".py").exists()
                case ["python", script, *_]:
                    assert (ROOT / script).exists()
                case _ if "vte" in words:
                    check_against_the_cli(words[words.index("vte") + 1 :])


def test_every_setting_is_described():
    described = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs" / "settings.md").read_text(), re.MULTILINE)
    assert set(described) == set(Settings.model_fields)


@pytest.mark.parametrize("words", ["lable x.csv", "run --rules", "review export --samples 3"])
def test_a_wrong_command_is_noticed(words):
    with pytest.raises(AssertionError):
        check_against_the_cli(words.split())
