"""NILE's Table 1, Yu's features and models, and the scored rule set."""

import pytest

from vte_models.decide import rule_scores
from vte_models.rules import RuleEngine
from vte_models.rules.parser import read_statements
from vte_models.rules.places import artery_level, nest
from vte_models.rules.yu import FEATURES, MODELS, features
from vte_models.text import read_document

PRESENCE = {"": "YES", "absent": "NO", "possible": "MAYBE"}


@pytest.fixture(scope="module")
def engine():
    return RuleEngine()


def clots(engine, sentence):
    statements = read_statements(engine.matcher.match(sentence.lower()))
    return [each for each in statements if each.head.role == "clot" and each.state != "query"]


def nile(engine, sentence):
    return [
        (each.head.phrase, PRESENCE[each.state], [str(place) for place in nest(each.places)[0]])
        for each in clots(engine, sentence)
    ]


# The sentences are those of Table 1 in Yu et al., J Biomed Inform 2014. Unlike NILE, we give each place its side.
@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (
            "No filling defects are seen to suggest pulmonary embolism",
            [("filling defects", "NO", []), ("pulmonary embolism", "NO", [])],
        ),
        (
            "Bilateral filling defects are seen within the distal main pulmonary arteries bilaterally, extending into "
            "the right upper, middle, lower, left upper, lingula, and left lower lobes",
            [
                (
                    "filling defects",
                    "YES",
                    [
                        "bilateral distal main pulmonary arteries",
                        "right upper lobes",
                        "middle lobes",
                        "right lower lobes",
                        "left upper lobes",
                        "lingula",
                        "left lower lobes",
                    ],
                )
            ],
        ),
        (
            "Multiple filling defects are seen in the segmental branches of the right upper lobe pulmonary artery",
            [("filling defects", "YES", ["right segmental branches (pulmonary artery (right upper lobe))"])],
        ),
        (
            "There are segmental and subsegmental filling defects in the right upper lobe, superior segment of the "
            "right lower lobe, and possible subsegmental filling defect in the anterolateral segment of the left "
            "lower lobe pulmonary arteries",
            [
                (
                    "filling defects",
                    "YES",
                    ["segmental", "subsegmental", "right upper lobe", "right superior segment (right lower lobe)"],
                ),
                (
                    "filling defect",
                    "MAYBE",
                    ["left subsegmental", "left segment (pulmonary arteries (left lower lobe))"],
                ),
            ],
        ),
        ("The study is of adequate technical quality for diagnosis of pulmonary embolism", []),
        (
            "A CT pulmonary angiogram is excellent quality study and demonstrates numerous pulmonary emboli seen "
            "centrally at the divisions of bilateral lobar pulmonary arteries and dissemination into multiple "
            "subsegmental branches in all lobes",
            [
                (
                    "pulmonary emboli",
                    "YES",
                    ["bilateral lobar pulmonary arteries", "bilateral subsegmental branches (all lobes)"],
                )
            ],
        ),
    ],
    ids=range(1, 7),
)
def test_table_1(engine, sentence, expected):
    assert nile(engine, sentence) == expected


@pytest.mark.parametrize(
    ("place", "level"),
    [
        ("pulmonary arteries of the lateral basal segment", "segmental"),
        ("the artery of the right upper lobe", "lobar"),
        ("a branch to the middle lobe", "lobar"),
        ("a branch of the left main pulmonary artery", "lobar"),
        ("a branch of the left upper lobe artery", "segmental"),
        ("a branch of a segmental artery", "subsegmental"),
        ("the left upper lobe", ""),
    ],
)
def test_algorithm_2(engine, place, level):
    [clot] = clots(engine, f"embolus in {place}")
    assert artery_level(nest(clot.places)[0][0]) == level


def counted(engine, text):
    return features(engine.analyse(read_document(text), "CTPA"))


def test_features_are_counted_as_in_the_paper(engine):
    report = (
        "HISTORY: Prior pulmonary embolism.\nFINDINGS: Since the prior study there are segmental filling defects. "
        "No other filling defects. Thrombus in the femoral vein.\nIMPRESSION: Acute segmental pulmonary emboli."
    )
    found = {name: count for name, count in zip(FEATURES, counted(engine, report), strict=True) if count}
    assert len(FEATURES) == 24
    assert found == {"PE.YES": 2, "FillingDefect.YES": 1, "PreviousStudy": 1, "Previous": 1, "Acute": 1, "Segmental": 2}


def test_models_have_the_coefficients_of_table_3(engine):
    saddle = counted(engine, "Acute pulmonary embolism in the main pulmonary artery.")
    # Logits: -3.053 + 2.888 + 0.854 + 0.924; 3.627 + 0.017; -3.541 + 4.397; -2.098 - 3.812.
    expected = {"presence": 0.834, "acute": 0.975, "central": 0.702, "subsegmental": 0.003}
    assert {name: round(model.probability(saddle), 3) for name, model in MODELS.items()} == expected


def test_yu_lets_three_subsegmental_emboli_outvote_a_segmental_one_and_we_do_not(engine, label):
    report = "Subsegmental embolus in the lingula. " * 3 + "Segmental embolus in the right lower lobe."
    assert MODELS["subsegmental"].probability(counted(engine, report)) > 0.5
    assert label(report).pe_location == "segmental"


@pytest.mark.parametrize(
    ("text", "totals"),
    [
        ("Pulmonary embolism.", (1, 0)),
        ("Segmental pulmonary embolism.", (2, 0)),
        ("No pulmonary embolism. No DVT.", (-1, -1)),
        ("Unchanged segmental filling defects. No new pulmonary embolus.", (1, 0)),
        ("The pulmonary emboli have resolved. The left popliteal vein is noncompressible. Left leg DVT.", (0, 3)),
    ],
)
def test_scores_add_up_over_the_report(engine, text, totals):
    assert rule_scores(engine.analyse(read_document(text))) == totals
