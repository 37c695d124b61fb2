from tests.job.conftest import new_rules, site  # noqa: F401
