from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpart_ros.errors import InputError
from lpart_ros.memory.checks import check_label
from lpart_ros.sensors.images import Region
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.sources.label_files import Span, as_cell, read_spans, write_spans

EXPECTED = [Span(SECOND // 2, 2 * SECOND, "Küche"), Span(75_100_000_000, 80 * SECOND, "7")]
RAVEN = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("spans") / "labels.csv"

    def read(text, encoding="utf-8", seconds=100):
        path.write_bytes(text.encode(encoding) if isinstance(text, str) else text)
        return read_spans(path, seconds * SECOND, "walk.mcap")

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
        ("start_frame,end_frame,label\n1,2,a", "first row should be"),
        ("0.100000\t0.500000\t\n0.700000\t1.000000\t\n", "no row has a name"),
        ("1\t2\t\n3\t4\t\n", "no row has a name"),
        ("start,end,label\n1,2,a\n3;4;b", "line 3: '3;4;b' is no time"),
        ("0,100000\t0,500000\n", "no row has a name"),
        ("a.wav\t0.1\t0.5\n", "no row has a name"),
        ("sounds\t\t0.1\t0.5\t0.4\t\n", "no row has a name"),
        ("sounds\t\t0.1\t0.5\t\n", "no row has a name"),
        (RAVEN + "\n1\tWaveform 1\t1\t0.5\t2\t0\t90", "call their column `label`"),
        ("start,end,who,what\n1,2,a,b", "'who' or 'what'"),
        ("a.wav\t1\t2\tdog\nb.wav\t1\t2\tcat", "2 recordings, such as 'a.wav'"),
        ("0.5,2,mug,10,20,30,40", "first row should be"),
        ("mug,0.5,2,on the left", "first row should be"),
        ("time,label,x,y,width\n1,a,2,3,4", "four columns"),
        ('time,label,bbox\n1,a,"[1, 2, 3, 4]"', "four columns"),
        ("time,label,x,y,w,h\n1,a,2,3,4,", "line 2: the box's height"),
        ("time,label,x,y,w,h\n1,a,0.5,0.5,0.2,0.1", "in pixels"),
        ("time,label,x1,y1,x2,y2\n1,a,20,30,10,40", "no pixel"),
        ("time,label\n", "no labels"),
        ("time,label\n1,a\nsoon,b", "line 3: the start 'soon'"),
        ("time,label\n-1,a", "line 2"),
        ("start,end,label\n2,1,a", "ends before"),
        ("start,end,label\n1,2,", "no row has a name"),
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


def tabs(*lines):
    return "".join(line.replace("|", "\t") + "\n" for line in lines)


EXPORTS = {
    "Audacity, with frequencies and unnamed labels": tabs(
        *("0.100000|0.200000|", "\\|10.000000|90.000000", "0.500000|2.000000|Küche"),
        *("\\|-1.000000|4000.000000", "3.000000|3.000000|", "75.100000|80.000000|7"),
    ),
    "Raven, with a row for each view": tabs(
        RAVEN + "|Delta Time (s)|Begin File|File Offset (s)|Annotation",
        "1|Waveform 1|1|0.5|2.0|10.0|90.0|1.5|a.wav|0.5|Küche",
        "1|Spectrogram 1|1|0.5|2.0|10.0|90.0|1.5|a.wav|0.5|Küche",
        "2|Spectrogram 1|1|75.1|80.0|10.0|90.0|4.9|b.wav|15.1|7",
    ),
    "Raven, with the user's own column": tabs(
        RAVEN + "|Call|Notes",
        "1|Spectrogram 1|1|0.5|2.0|10.0|90.0|Küche|faint",
        "2|Spectrogram 1|1|75.1|80.0|10.0|90.0|7|",
    ),
    "ELAN": tabs(
        '"#file:///walk.wav -- 00:01:40.000"',
        "default||00:00:00.500|0.5|00:00:02.000|2.0|00:00:01.500|1.5|Küche",
        "default||00:01:15.100|75.1|00:01:20.000|80.0|00:00:04.900|4.9|7",
    ),
    "ELAN, with participants": tabs("rooms|P1|0.5|2.0|Küche", "keys|P2|75.1|80.0|7"),
    "ELAN, in milliseconds": tabs("rooms||500|2000|1500|Küche", "rooms||75100|80000|4900|7"),
    "ELAN, with timecodes": tabs(
        "rooms||0.5|500|00:00:00:12|2.0|2000|00:00:02:00|Küche",
        "rooms||75.1|75100|00:01:15:02|80.0|80000|00:01:20:00|7",
    ),
    "ELAN, with a column for the tier": tabs(
        "Begin Time - hh:mm:ss.ms|Begin Time - ss.msec|End Time - hh:mm:ss.ms|End Time - msec|mine",
        *("00:00:00.500|0.5|00:00:02.000|2000|Küche", "00:01:15.100|75.1|00:01:20.000|80000|7"),
    ),
    "ELAN, with a heading in milliseconds": tabs(
        "Begin Time - msec|End Time - msec|default", "500|2000|Küche", "75100|80000|7"
    ),
    "DCASE, with several recordings": tabs(
        *("filename|onset|offset|event_label", "quiet.wav|||", "audio/walk.wav|0.5|2.0|Küche"),
        *("other.wav|1.0|3.0|dog", "audio/walk.wav|75.1|80.0|7"),
    ),
    "DCASE, with no heading": tabs("a.wav|0.5|2.0|Küche", "a.wav|75.1|80.0|7"),
    "DCASE, with scenes": tabs(
        "a.wav|home|0.5|2|Küche|mixture|a", "a.wav|home|75.1|80|7|mixture|a"
    ),
    "DCASE's few-shot task": "Audiofilename,Starttime,Endtime,Küche,7\n"
    "a.wav,0.5,2,POS,NEG\na.wav,3,4,UNK,NEG\na.wav,75.1,80,UNK,POS\n",
}


@pytest.mark.parametrize("tool", EXPORTS)
def test_an_annotation_tools_export_gives_its_labels(read, tool):
    assert read(EXPORTS[tool]) == EXPECTED


@pytest.mark.parametrize("row", ["1.0|2.0|{}", "sound||1.0|2.0|{}"], ids=["Audacity", "ELAN"])
@pytest.mark.parametrize(
    "names",
    [
        ['"big" dog', '12" pipe', '"open', "a, b; c"],
        ['"big', 'pipe 5"', "dog"],
        ["dog", "start", "motor, start, stop", "end"],
    ],
)
def test_quotes_and_the_words_of_a_heading_are_part_of_a_tools_names(read, row, names):
    assert [span.label for span in read(tabs(*map(row.format, names)))] == names


def test_rows_with_no_name_are_left_out_with_a_warning(read, caplog):
    assert read("time,label\n1,\n2,a\n3,") == [Span(2 * SECOND, 2 * SECOND, "a")]
    assert "line 2 has no name; 2 such lines" in caplog.text


@pytest.mark.parametrize(
    ("heading", "box"),
    [
        ("x,y,width,height", "10,20,30,40"),
        ("H,W,Y (px),X (px)", "40,30,20.2,9.9"),
        ("bbox_x,bbox_y,bbox_width,bbox_height", "10,20,30,40"),
        ("bb_left,bb_top,bb_width,bb_height", "10,20,30,40"),
        ("region.x_offset,region.y_offset,region.width,region.height", "10,20,30,40"),
        ("width,height,xmin,ymin,xmax,ymax", "640,480,10,20,40,60"),
        ("x0,y0,x1,y1", "10,20,40,60"),
        ("x1,y1,x2,y2", "10,20,40,60"),
        ("x_center,y_center,w,h", "25,40,30,40"),
    ],
)
def test_a_box_is_read_in_its_usual_spellings(read, heading, box):
    spans = read(f"start,label,{heading}\n1,mug,{box}\n2,hall\n")
    assert [span.region for span in spans] == [Region(10, 20, 30, 40), None]


def test_a_box_is_cut_at_the_frames_edge_and_a_position_is_no_box(read, caplog):
    assert read("time,label,x,y,w,h\n1,a,-5,2,30,40")[0].region == Region(0, 2, 25, 40)
    assert read("time,label,x,y\n1,a,5.2,2.1")[0].region is None
    assert "the labels get no boxes" in caplog.text


PIECES = ["time", "label", "start", "1", "sep=", "# ", *"\t\r\n ,;|\"'\\=-@a"]
NAMES = st.text(max_size=20) | st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
BOXES = st.none() | st.builds(Region, *[st.integers(0, 999)] * 2, *[st.integers(2, 999)] * 2)


@given(st.lists(st.tuples(NAMES.filter(str.strip), BOXES), min_size=1, max_size=4))
def test_what_is_written_is_read_back_whatever_is_in_a_name(tmp_path_factory, labels):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    spans = [
        Span(n * SECOND // 8, SECOND, check_label(name.replace("\0", "0")), box)
        for n, (name, box) in enumerate(labels)
    ]
    write_spans(path, spans)
    assert read_spans(path, SECOND) == spans
