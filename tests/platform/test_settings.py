import pytest

from jobs.databases.connections import describe, source_sql, source_url, warehouse_url
from jobs.errors import SettingsError
from jobs.settings import Settings, load_settings


@pytest.fixture
def settings_file(tmp_path, monkeypatch):
    monkeypatch.setenv("VTE_CONFIG", str(tmp_path / "vte.toml"))
    return tmp_path / "vte.toml"


def test_variables_override_the_file_and_its_paths_are_relative_to_it(settings_file, monkeypatch):
    settings_file.write_text('\ufeffspark_master = "local[1]"\nsource_timezone = "UTC"\nsource_query = "ours.sql"')
    monkeypatch.setenv("VTE_SOURCE_TIMEZONE", "Europe/Paris")
    monkeypatch.setenv("VTE_SPARK_MASTER", "")
    settings = load_settings()
    assert (settings.spark_master, settings.source_timezone) == ("local[1]", "Europe/Paris")
    assert settings.source_query == str(settings_file.parent / "ours.sql")


def test_the_file_in_the_working_folder_is_read(tmp_path, monkeypatch):
    monkeypatch.delenv("VTE_CONFIG")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "vte.toml").write_text('source_query = "omop"')
    assert "from note" in source_sql(load_settings())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('warehose_url = "postgresql://u:SECRET@localhost/d"', "warehose_url: no such setting"),
        ("warehouse_url = postgresql://u:SECRET@localhost/d", "line 1"),
        ('warehouse_url = ["SECRET"]', "warehouse_url"),
        ('source_timezone = "Mars"', "America/Chicago"),
    ],
)
def test_a_wrong_setting_is_named_without_its_value(settings_file, content, cause):
    settings_file.write_text(content)
    with pytest.raises(SettingsError, match=cause) as raised:
        load_settings()
    assert "SECRET" not in str(raised.value)


def test_a_named_file_must_exist(settings_file):
    with pytest.raises(SettingsError, match="VTE_CONFIG"):
        load_settings()


def test_a_misspelt_variable_is_refused_and_a_terminals_own_is_not(monkeypatch):
    monkeypatch.setenv("VTE_VERSION", "7600")  # set by GNOME Terminal
    load_settings()
    monkeypatch.setenv("VTE_WAREHOUSE_URI", "postgresql://localhost/d")
    with pytest.raises(SettingsError, match="Did you mean VTE_WAREHOUSE_URL"):
        load_settings()


@pytest.mark.parametrize("scheme", ["postgres", "postgresql", "postgresql+psycopg"])
def test_warehouse_urls_as_typed(scheme):
    settings = Settings(warehouse_url=f"{scheme}://u:SECRET%40@localhost/d?sslpassword=SECRET")
    url = warehouse_url(settings)
    assert (url.drivername, url.password) == ("postgresql+psycopg2", "SECRET@")
    assert describe(url) == "postgresql://u@localhost/d"
    assert "SECRET" not in repr(settings)


@pytest.mark.parametrize("url", ["SECRET", "postgresql://u:a@SECRET@localhost/d", "postgresql://u:SECRET/d"])
def test_a_malformed_url_is_not_echoed(url):
    with pytest.raises(SettingsError, match="VTE_SOURCE_URL") as raised:
        source_url(Settings(source_url=url))
    assert "SECRET" not in str(raised.value)


def test_no_fallback_when_the_embedded_server_is_switched_off(home):
    with pytest.raises(SettingsError, match="VTE_WAREHOUSE_URL"):
        warehouse_url(Settings(home=home, embedded=False))
    assert not home.exists()


def test_an_unknown_query_lists_the_shipped_ones():
    with pytest.raises(SettingsError, match="clarity, embedded, mimic, omop"):
        source_sql(Settings(source_query="mimic4"))
