import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark.analysis.labelfiles import read_labels, write_labels
from earmark.base import EarmarkError
from earmark.formats.writing import SUFFIXES
from tests.formats.samples import eaf, raven, textgrid


def read(folder, text, name="a.txt", encoding="utf-8", **options):
    (folder / name).write_bytes(text.encode(encoding))
    regions = read_labels(folder / name, **options)
    return regions.drop(columns=["low_hz", "high_hz"], errors="ignore").to_numpy().tolist()


@pytest.mark.parametrize(
    "labels",
    [
        ["go", "stop"],
        ["start", "end", "label"],
        ['"tick call', "owl", 'tock"', '"owl"'],
        ["1", "0.5"],
        ["start,end", "a;b", "NA", "-", "'=x"],
    ],
)
def test_any_words_are_audacity_labels(tmp_path, labels):
    regions = [[n, n + 0.5, label] for n, label in enumerate(labels)]
    assert read(tmp_path, "".join(f"{a:f}\t{b:f}\t{c}\n" for a, b, c in regions)) == regions


def test_a_quotation_mark_in_a_raven_table_swallows_no_rows(tmp_path):
    rows = [(1, 2, '"tick'), (3, 4, 'tock"'), (5, 6, '"saved, by Excel"')]
    labels = [row[-1] for row in read(tmp_path, raven(["Annotation"], *rows))]
    assert labels == ['"tick', 'tock"', "saved, by Excel"]


def test_numbers_may_name_recordings_and_words_may_have_spaces(tmp_path):
    assert read(tmp_path, "007\t1.0\t2.0\towl\n") == [["007", 1, 2, "owl"]]
    assert read(tmp_path, "1 2 tawny owl 0.9\n3 4 call 2\n") == [
        [1, 2, "tawny owl"],
        [3, 4, "call 2"],
    ]


@pytest.mark.parametrize("header", ["", "onset\toffset\tevent_label\tconfidence\n"])
def test_soft_labels_need_a_threshold(tmp_path, header):
    text = f"{header}1.0\t2.0\towl\t0.9\n2.0\t3.0\towl\t0.2\n"
    with pytest.raises(EarmarkError, match=r"confidence is 0\.2.*min_confidence"):
        read(tmp_path, text)
    assert read(tmp_path, text, min_confidence=0.9) == [[1, 2, "owl"]]
    assert len(read(tmp_path, text, min_confidence=0)) == 2


@pytest.mark.parametrize("scale", [("sure", "unsure"), (0, 5)])
def test_a_persons_own_scale_of_confidence_is_no_soft_label(tmp_path, scale):
    text = "start,end,label,confidence\n1,2,owl,{}\n3,4,owl,{}\n".format(*scale)
    assert len(read(tmp_path, text)) == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "latin-1"])
def test_tiers_can_be_chosen(tmp_path, encoding):
    text = textgrid(birds=[(1, 2, "grèbe")], notes=[(0, 5, "windy")])
    assert len(read(tmp_path, text, "a.TextGrid", encoding)) == 2
    assert read(tmp_path, text, "a.TextGrid", encoding, tiers=["Birds"]) == [[1, 2, "grèbe"]]
    assert read(tmp_path, eaf(), "a.eaf", tiers=["sex"]) == [[1, 2, "female"]]
    with pytest.raises(EarmarkError, match=r"no tier bats\. Its tiers are: birds, notes"):
        read(tmp_path, text, "a.TextGrid", tiers=["bats"])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", raven(["Species"], (1, 2, "owl"), (3, 4, "")), "line 3: the region has no label"),
        ("a.txt", "My labels\nsoon\t2\towl\n3\t4\towl\n", "line 2: onset is 'soon'"),
        ("a.txt", "1\t2\towl\n3\tsoon\towl\n", "line 2: offset is 'soon'"),
        ("a.txt", raven(["Begin File"], (1, 2, "a.wav"), (6, 7, "b.wav")), "add .* File Offset"),
        ("a.txt", raven(["File Offset (s)"], (1, 2, 1), (6, 7, 1)), "Add Raven's Begin File"),
        ("a.csv", "debut,offset,duration\n1,2,1\n", "no column 'onset'"),
        ("a.csv", "onset_sample,offset_sample\n8000,16000\n", "no column 'onset'"),
        ("a.TextGrid", "ooBinaryFile\x08TextGrid", "Save as text file"),
        ("a.TextGrid", textgrid(calls=[(2, 1, "owl")]), "tier calls: a region from 2 to 1"),
        ("a.eaf", eaf()[:300], "cannot be read as an ELAN file"),
        ("a.xlsx", "PK", "Save its sheet as CSV"),
    ],
)
def test_a_faulty_file_names_the_cause(tmp_path, name, text, message):
    with pytest.raises(EarmarkError, match=message):
        read(tmp_path, text, name, default_label="owl")


LABELS = (
    st.text("ab1.é鳥 \"',;=-", min_size=1).map(lambda text: " ".join(text.split())).filter(bool)
)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(LABELS, max_size=4), st.sampled_from(list(SUFFIXES)))
def test_what_is_written_reads_back(tmp_path_factory, labels, format):
    if format in ("raven", "dcase"):  # these may have been through a spreadsheet, which quotes
        labels = [label.lstrip("' ").rstrip('" ') or "a" for label in labels]
    path = tmp_path_factory.mktemp("labels") / f"a{SUFFIXES[format]}"
    regions = [[float(n), n + 0.25, label] for n, label in enumerate(labels)]
    write_labels(regions, path, format, recording="a.wav")
    assert read_labels(path).iloc[:, -3:].to_numpy().tolist() == regions
