from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpart_ros.errors import InputError
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.sources.label_files import Span, as_cell, read_spans

EXPECTED = [Span(SECOND // 2, 2 * SECOND, "Küche"), Span(75_100_000_000, 80 * SECOND, "7")]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("spans") / "labels.csv"

    def read(text, encoding="utf-8", seconds=100):
        path.write_bytes(text.encode(encoding) if isinstance(text, str) else text)
        return read_spans(path, seconds * SECOND)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "start,end,label\n0.5,2,Küche\n75.1,80,7\n",
        "0.5,2,Küche\r75.1,80,7",
        "0.500000\t2.000000\tKüche\n75.100000\t80.000000\t7\n",
        "Küche, .5, 2\n7, 75.1, 80",
        "sep=;\r\nStart (s);End (s);Label;\r\n0,5;2;Küche;\r\n;;;\r\n75,1;80,0;7;\r\n",
        'Walk 3,,\n\nLabel,Notes,start_time,duration\n Küche ,"a, b",0.5 s,1.5\n7,,75.1,4.9\n',
        'from,to,class\n"0,5",2,Küche\n# later\n"75,1",8E+01,7\n',
        "t_start|End (m:ss)|name\n0:00.5|00:00:02|Küche\n1:15.1|0:01:20|7\n",
    ],
)
def test_a_file_gives_the_same_however_it_was_saved(read, text, encoding):
    assert read(text, encoding) == EXPECTED


@pytest.mark.parametrize("text", ["time,label\n1.5,3", "1.5,3", "start,end,label\n1.5,,3"])
def test_a_time_alone_is_a_moment(read, text):
    assert read(text) == [Span(1_500_000_000, 1_500_000_000, "3")]


def test_thousands_are_told_from_decimals_by_the_other_rows_and_the_bags_length(read):
    assert read("t;label\n1,250;a")[0].start == 1.25 * SECOND
    assert read("t;label\n1,250;a\n2.5;b", seconds=2000)[0].start == 1250 * SECOND
    assert read("t;label\n1.250;a\n2,5;b", seconds=2000)[0].start == 1250 * SECOND
    assert read("t;label\n1.250;a", seconds=2000)[0].start == 1.25 * SECOND
    with pytest.raises(InputError, match=r"line 2: .*decimals or thousands"):
        read("t;label\n1,250;a", seconds=2000)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no times and labels"),
        ("start_ms,end_ms,label\n1,2,a", "first row should be"),
        ("time,label\n", "no labels"),
        ("time,label\n1,a\nsoon,b", "line 3: the start 'soon'"),
        ("time,label\n-1,a", "line 2"),
        ("start,end,label\n2,1,a", "ends before"),
        ("start,end,label\n1,2,", "line 2: the label is empty"),
        ("start,end,label\n1,5,2,5,a", "line 2 has more cells"),
        ("time,label\n1700000000,a", "seconds from the bag's start"),
        (b"PK\x03\x04\x14\x00\x81\x8d\x00\x00\x90", "save it as CSV"),
        ("1,Küche".encode("cp1252"), "save it as CSV UTF-8"),
        ("Start,Ende,Label\n1,2,a", "the column 'Ende'"),
        ('start,end,label\n1,2,"a\n3,4,b', "quote left open"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_lines_past_the_end_are_left_out_with_a_warning(read, caplog):
    assert len(read("time,label\n1,a\n500,b")) == 1
    assert read("1,1700000000,a")[0].end == 102 * SECOND
    assert "line 3 is past" in caplog.text


@pytest.mark.parametrize(
    "label", ["=1+1", "@x", "'-a", "'tis", "кружка", "杯子", "☕🐈", "Ã©", "№1"]
)
def test_a_label_comes_back_as_it_was_and_is_no_formula(read, label):
    assert as_cell(label)[0] not in "=+-@"
    assert read(f"time,label\n1,{as_cell(label)}")[0].label == label


@given(st.binary() | st.text("0123456789.,;:\t\n\"e-a'").map("time,label\n{}".format))
def test_any_file_gives_spans_or_a_refusal(read, data):
    with suppress(InputError):
        assert all(0 <= span.start <= span.end and span.label for span in read(data))
