import pytest

from tests.job.conftest import new_rules, site  # noqa: F401
from tests.summary.page import Page


@pytest.fixture
def page_of(vte_here, tmp_path):
    """Runs a command that ends in the option for its page. Every page must be self-contained."""

    def write(*arguments, **variables):
        result = vte_here(*arguments, tmp_path / "page.html", **variables)
        assert result.returncode == 0, result.stderr
        page = Page(tmp_path / "page.html")
        page.assert_self_contained()
        return page

    return write
