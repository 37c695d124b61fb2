import pytest

from vte_models import Labeller
from vte_models.errors import VteError


def test_a_site_extends_clot_words_veins_exams_and_headings(tmp_path, labeller):
    (tmp_path / "words.toml").write_text(
        '[clot]\npe = ["lung (block|blocks)"]\n[distal_vein]\nplantar = ["plantar <vein>"]\n'
        '[exam]\nctpa = ["img 402"]\n'
    )
    (tmp_path / "headings.toml").write_text('history = ["vraagstelling"]\n')
    texts = ["Lung blocks.", "Thrombosed plantar vein.", "Vraagstelling: left femoral DVT.\nFindings: Clear lungs."]
    site = Labeller(tmp_path)
    block, plantar, history = site.label(texts, ["IMG-402", None, None])
    assert (block.pe_status, block.exam_type) == ("positive", "ctpa")
    assert (plantar.dvt_level, plantar.findings[0].vessel) == ("distal", "plantar")
    assert history.dvt_status == "not_addressed"
    assert [each.pe_present or each.dvt_present for each in labeller.label(texts)] == [False, False, True]


def test_the_version_is_a_hash_of_the_rules(tmp_path, labeller):
    versions = []
    for words in ("plug", "bung", "plug"):
        (tmp_path / "words.toml").write_text(f'[clot]\nthrombus = ["{words}"]\n')
        versions.append(Labeller(tmp_path).rules_version)
    assert versions[0] == versions[2]
    assert len({labeller.rules_version, *versions}) == 3


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    (tmp_path / "words.toml").write_bytes(b'\xef\xbb\xbf[clot]\r\npe = ["Lung Block"]\r\n')
    assert Labeller(tmp_path).label(["Lung block."])[0].pe_present


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("words.toml", '[clots]\npe = ["x"]', "no such role"),
        ("words.toml", '[clot]\nlung = ["x"]', "no such code; use one of .*thrombus"),
        ("words.toml", '[clot]\npe = "x"', "Expected `array`"),
        ("words.toml", '[clot]\npe = ["lung (block"]', "choices written as"),
        ("words.toml", "[clot", "not a valid vocabulary file"),
        ("headings.toml", 'past = ["x"]', "Invalid enum value 'past'"),
        ("words.txt", "", "holds no .toml file"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(VteError, match=message):
        Labeller(tmp_path)
