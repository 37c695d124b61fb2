"""Episodes and yield through the whole job: reports in, rows expected."""

from datetime import date
from decimal import Decimal

import pytest

from tests.job.hospital import DVT, NO_PE, PE

CHRONIC = "IMPRESSION: Chronic pulmonary embolism."
KNOWN = "IMPRESSION: Unchanged pulmonary embolism."
HEDGED = "IMPRESSION: Possible subsegmental pulmonary embolism."
CALF = "IMPRESSION: Acute thrombus in the left peroneal vein."


@pytest.fixture
def labelled(site):
    exams = [
        ("chronic", "01-01", CHRONIC, None),
        ("first", "01-10", PE, None),
        ("repeat", "01-20", DVT, None),
        ("clear", "01-25", NO_PE, None),
        ("known", "02-15", KNOWN, None),
        ("hedged", "03-10", HEDGED, None),
        ("unsigned", "06-01", PE, "P"),
        ("calf", "12-01", CALF, None),
    ]
    for report_id, day, text, status in exams:
        name = "US venous duplex leg" if text in (DVT, CALF) else "CT pulmonary angiogram"
        site.add(report_id, text, exam_time=f"2024-{day} 12:00", status=status, exam_name=name)
    site.run()
    return site


def test_episodes_and_yield(labelled):
    episodes = (
        "SELECT episode, first_report_id, reports, has_pe, has_dvt FROM vte.{} WHERE patient_id = 'p1' ORDER BY 1"
    )
    first = (1, "first", 2, True, True)
    assert labelled.sql(episodes.format("vte_episode")) == [
        first,
        (2, "hedged", 1, True, False),
        (3, "calf", 1, False, True),
    ]
    assert labelled.sql(episodes.format("episodes('180 days')")) == [
        (1, "first", 3, True, True),
        (2, "calf", 1, False, True),
    ]
    assert labelled.sql(episodes.format("episodes(count_hedged => false, count_distal_and_upper => false)")) == [first]

    assert labelled.sql("SELECT * FROM vte.ctpa_yield ORDER BY month") == [
        (date(2024, 1, 1), 3, 2, 0, 0, Decimal("0.6667")),
        (date(2024, 2, 1), 1, 1, 0, 0, 1),
        (date(2024, 3, 1), 1, 1, 1, 0, 1),
    ]
