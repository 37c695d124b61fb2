import gzip
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from xlsxwriter import Workbook

from jobs.files import read_batches, read_labelled, read_reports
from vte_models.errors import VteError

EXPECTED = [{"report_id": "007", "text": 'No PE,\n"café".'}, {"report_id": "8", "text": None}]
CELL = '"No PE,\n""café""."'
SECRET = "SECRETWORD"


def saved(folder, content, name="reports.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def reports(path):
    return [{column: row.get(column) for column in ("report_id", "text")} for row in read_reports(path)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("clean.csv", f"report_id,text\n007,{CELL}\n8,\n"),
        ("excel.CSV", f"\ufeffsep=;\r\nreport_id;text\r\n007;{CELL}\r\n8;\r\n;\r\n"),
        ("tabs.tsv", f"text\treport_id\n{CELL}\t007\n\t8"),
        ("title.csv", f"Exported on Monday,,\n\n Report ID ,TEXT,,\n\n007,{CELL},,\n 8 ,,,\n"),
        ("spaced.csv", f"ReportID, text\n007, {CELL}\n8,\n"),
        ("packed.csv.gz", gzip.compress(f"report_id,text\n007,{CELL}\n8,\n".encode())),
        ("lines.jsonl", '\ufeff{"Report ID": "007", "text": "No PE,\\n\\"café\\"."}\r\n\r\n{"report_id": 8}\n'),
    ],
)
def test_files_as_people_save_them_read_alike(tmp_path, name, content):
    assert reports(saved(tmp_path, content, name)) == EXPECTED


def workbook(folder, *sheets):
    with Workbook(folder / "r.xlsx", {"default_date_format": "yyyy-mm-dd"}) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, cells in enumerate(rows, 1):
                sheet.write_row(number, 1, cells)
    return folder / "r.xlsx"


def test_a_workbook_reads_alike_unless_it_is_ambiguous(tmp_path):
    table = [["March"], ["Report ID", "Text"], ["007", EXPECTED[0]["text"]], [], [8]]
    assert reports(workbook(tmp_path, [["Read me"]], table)) == EXPECTED
    for sheets, cause in [
        ((table, table), "sheets 1 and 2 both have"),
        (([["report_id"]], []), "no column is named text"),
        (([*table, [1234567890123456, "a"]],), "row 7: a spreadsheet has rounded report_id"),
        (([*table, [date(2024, 1, 2), "a"]],), "row 7: report_id must be text"),
    ]:
        with pytest.raises(VteError, match=cause):
            reports(workbook(tmp_path, *sheets))


def test_an_id_that_only_a_number_format_pads_with_zeros_is_refused(tmp_path):
    with Workbook(tmp_path / "r.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["report_id", "text"])
        sheet.write_row(1, 0, [7, "a"], book.add_format({"num_format": "00000"}))
    with pytest.raises(VteError, match="row 2: report_id is a number"):
        reports(tmp_path / "r.xlsx")


def test_parquet_ids_that_pandas_made_floats_are_whole_numbers(tmp_path):
    pq.write_table(pa.table({"REPORT_ID": [7.0, None], "Text": ["a", "b"]}), tmp_path / "r.parquet")
    assert reports(tmp_path / "r.parquet") == [{"report_id": "7", "text": "a"}, {"report_id": None, "text": "b"}]


def test_a_huge_cell_is_left_for_the_labeller_to_reject(tmp_path):
    path = saved(tmp_path, f"report_id,text\n1,{'x' * 2_000_000}\n2,b\n")
    assert [len(row["text"]) for row in read_reports(path)] == [2_000_000, 1]


def test_batches_arrive_before_the_file_is_read_to_its_end(tmp_path):
    batches = read_batches(saved(tmp_path, "report_id,text\n1,a\n2,b\nbroken\n"), size=2)
    assert len(next(batches)) == 2
    with pytest.raises(VteError, match="line 4"):
        next(batches)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", f"1,{SECRET}\n", "no column is named report_id or text"),
        ("a.csv", f"report_id,body\n1,{SECRET}\n", "no column is named text"),
        ("a.csv", f"report_id,text,Text\n1,{SECRET},b\n", "columns 2 and 3 have the same heading"),
        ("a.csv", f'report_id,text\n1,"a\nb"\n2,No PE, {SECRET}\n', "line 4 has 3 cells"),
        ("a.csv", f'report_id,text\n1,"{SECRET}\n2,b\n', "line 2 has a quoted cell"),
        ("a.csv", f"report_id,text\n1,café {SECRET}\n".encode("cp1252"), "not UTF-8"),
        ("a.csv", "", "empty"),
        ("a.csv.gz", gzip.compress(b"report_id,text\n1,a\n")[:-6], "cut short"),
        ("a.jsonl", f'{{"report_id": 1, "text": "a"}}\n{{"text": "{SECRET}', "line 2 is not one whole JSON object"),
        ("a.jsonl", f'{{"report_id": 1, "text": ["{SECRET}"]}}', "line 1: text must be text"),
        ("a.jsonl", '{"report_id": 1.2345678901234568e17, "text": "a"}', "not an exact whole number"),
        ("a.csv", "report_id,text\n1.23457E+11,a\n", "rounded report_id"),
        ("a.csv", "report_id;patient_id;text\n1;1,23457E+11;a\n", "rounded patient_id"),
        ("a.parquet", SECRET, "not a whole Parquet file"),
        ("a.xlsx", SECRET, "not a whole workbook"),
        ("a.docx", SECRET, "the name must end in"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause_and_none_of_its_text(tmp_path, name, content, cause):
    with pytest.raises(VteError, match=cause) as refusal:
        reports(saved(tmp_path, content, name))
    assert SECRET not in str(refusal.value)


def test_labels_are_read_as_people_type_them(tmp_path):
    path = saved(
        tmp_path,
        "report_id,text,PE Present,dvt_status,dvt_class,right_heart_strain\n"
        "1,a,Yes,Not addressed,None,TRUE\n2,b,0,POSITIVE,,\n3,c,NA,,,\n",
    )
    labels = [{key: row[key] for key in row.keys() - {"report_id", "text"}} for row in read_labelled(path)]
    assert labels == [
        {
            "pe_present": True,
            "dvt_status": "not_addressed",
            "dvt_present": False,
            "dvt_class": "none",
            "right_heart_strain": True,
        },
        {"pe_present": False, "dvt_status": "positive", "dvt_present": True, "right_heart_strain": None},
        {"right_heart_strain": None},
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"report_id,text,pe_present\n1,a,{SECRET}\n", "row 2: pe_present must be empty or one of true, false"),
        ("report_id,text,pe_present,pe_status\n1,a,no,positive\n", "row 2: pe_present contradicts pe_status"),
        ("report_id,text,pe_present\n1,a,\n", "holds no labels"),
    ],
)
def test_bad_labels_are_refused(tmp_path, content, cause):
    with pytest.raises(VteError, match=cause) as refusal:
        read_labelled(saved(tmp_path, content))
    assert SECRET not in str(refusal.value)
