"""Label files in the shapes that their programs write. Each has one owl, from 1 to 2 s."""

RAVEN = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)"
BIRDNET = f"{RAVEN}\tCommon Name\tSpecies Code\tConfidence\tBegin Path\tFile Offset (s)\n"


def raven(columns, *rows, views=("Spectrogram 1",)):
    """Each row is (begin, end, the cells of `columns`)."""
    lines = [
        "\t".join(map(str, (number, view, 1, begin, end, 500, 3000, *cells)))
        for number, (begin, end, *cells) in enumerate(rows, 1)
        for view in views
    ]
    return "\n".join(["\t".join([RAVEN, *columns]), *lines, ""])


def textgrid(**tiers):
    """The short form. A tier is a list of intervals (start, end, text) or points (time, text)."""
    values = [0, 5, "<exists>", len(tiers)]
    for name, entries in tiers.items():
        kind = "IntervalTier" if len(entries[0]) == 3 else "TextTier"
        values += [f'"{kind}"', f'"{name}"', 0, 5, len(entries)]
        for *times, text in entries:
            values += [*times, f'"{text}"']
    header = 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n'
    return header + "\n".join(map(str, values))


LONG_TEXTGRID = """File type = "ooTextFile"
Object class = "TextGrid"

xmin = 0
xmax = 2
tiers? <exists>
size = 1
item []:
    item [1]:
        class = "IntervalTier"
        name = "calls"
        xmin = 0
        xmax = 2
        intervals: size = 2
        intervals [1]:
            xmin = 0
            xmax = 1
            text = " "
        intervals [2]:
            xmin = 1
            xmax = 2
            text = "owl"
"""


def eaf(text="owl", tier="calls", origin=0):
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT FORMAT="3.0" VERSION="3.0">
<HEADER><MEDIA_DESCRIPTOR MIME_TYPE="audio/x-wav" TIME_ORIGIN="{origin}"/></HEADER>
<TIME_ORDER>
  <TIME_SLOT TIME_SLOT_ID="a" TIME_VALUE="{1000 - origin}"/>
  <TIME_SLOT TIME_SLOT_ID="b" TIME_VALUE="{2000 - origin}"/>
</TIME_ORDER>
<TIER TIER_ID="{tier}"><ANNOTATION>
  <ALIGNABLE_ANNOTATION ANNOTATION_ID="a1" TIME_SLOT_REF1="a" TIME_SLOT_REF2="b">
  <ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="sex" PARENT_REF="{tier}"><ANNOTATION>
  <REF_ANNOTATION ANNOTATION_ID="a2" ANNOTATION_REF="a1">
  <ANNOTATION_VALUE>female</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>
</ANNOTATION_DOCUMENT>"""


ONE_OWL = {
    "audacity": ("one.txt", "1.000000\t2.000000\towl\n\\\t100.0\t900.0\n"),
    "audacity, decimal commas": ("one_labels.txt", "1,000000\t2,000000\towl\r\n"),
    "audacity, no labels": ("one.wav.txt", "1.0\t2.0\t\n"),
    "spaces": ("one.lab", "# made by a script\n1.0  2.0 owl\n"),
    "soft": ("one.txt", "1.0\t2.0\towl\t0.9\n"),
    "with a band": ("one.txt", "1.0\t2.0\t500\t3000\towl\n"),
    "dcase 4": ("one.tsv", "other.wav\naudio/one.wav\t1\t2\towl\n"),
    "dcase 5": ("one.txt", "audio/one.wav\tpark\t1.0\t2.0\towl\n"),
    "dcase 7": ("one.ann", "b.wav\tpark\naudio/one.wav\tpark\t1.0\t2.0\towl\tmixture\tone\n"),
    "dcase with commas": ("one.csv", '"one.wav",1,2,"owl",a001\n'),
    "label before the times": ("one.csv", "one;owl;1,0;2,0\n"),
    "dcase few-shot": (
        "one.csv",
        "Audiofilename,Starttime,Endtime,owl,wren\none.wav,1,2,POS,NEG\none.wav,3,4,UNK,UNK\n",
    ),
    "a column a class": ("one.csv", "file,start_time,end_time,owl\none,1,2,1\none,2,3,0\n"),
    "from pandas": ("one.csv", ",filename,onset,offset,label\n0,one.wav,1,2,owl\n1,b,NA,NA,NA\n"),
    "suffix s": ("one.csv", "onset_s,offset_s,label\n1.0,2.0,owl\n"),
    "das": ("one_annotations.csv", "name,start_seconds,stop_seconds\nowl,1.0,2.0\n"),
    "audioset": (
        "one.tsv", "segment_id\tstart_time_seconds\tend_time_seconds\tlabel\none\t1\t2\towl",
    ),
    "milliseconds": ("one.csv", "Start (ms),End (ms),Class\n1000,2000,owl\n"),
    "a duration": ("one.tsv", "onset\tduration\ttrial_type\n1\t1\towl\n"),
    "kaleidoscope": ("one.csv", "FOLDER,IN FILE,OFFSET,DURATION,MANUAL ID\nx,one.wav,1,1,owl\n"),
    "raven, two views": (
        "one.Table.1.selections.txt",
        raven(["Annotation"], (1, 2, "owl"), views=["Waveform 1", "Spectrogram 1"]),
    ),
    "raven, no labels": ("one.selections.txt", raven([], (1, 2))),
    "raven, an empty column": ("one.txt", raven(["Annotation", "Species"], (1, 2, "", "owl"))),
    "raven, its own column": ("one.txt", raven(["Art", "Notes"], (1, 2, "owl", "faint"))),
    "raven, in a sequence": (
        "one.txt",
        raven(["Begin File", "File Offset (s)", "Species"], (61.3, 62.3, "ONE.WAV", 1, "owl")),
    ),
    "birdnet": (
        "one.BirdNET.selection.table.txt",
        f"{BIRDNET}1\tSpectrogram 1\t1\t1\t2\t0\t15000\towl\ttawowl1\t0.3\tD:\\x\\one.wav\t1\n"
        "2\tSpectrogram 1\t1\t0\t3\t0\t15000\tnocall\tnocall\t1.0\tD:\\x\\b.wav\t0\n",
    ),
    "birdnet csv": (
        "one.BirdNET.results.csv",
        "Start (s),End (s),Scientific name,Common name,Confidence\n1.0,2.0,Strix aluco,owl,0.3\n",
    ),
    "birdnet for audacity": ("one.BirdNET.results.txt", "1.0\t2.0\tStrix aluco, owl\t0.3012\n"),
    "audition": (
        "one.csv",
        "Name\tStart\tDuration\tTime Format\tType\nowl\t0:01.000\t0:01.000\tdecimal\tCue\n",
    ),
    "praat": ("one.TextGrid", LONG_TEXTGRID),
    "praat, short": ("one.textgrid", textgrid(peaks=[(1.5, "x")], calls=[(1, 2, "owl")])),
    "elan": ("one.eaf", eaf()),
    "elan, a tier a class": ("one.eaf", eaf("", "owl", origin=400)),
}  # fmt: skip
