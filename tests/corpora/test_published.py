import shutil
from collections import Counter
from pathlib import Path

import pytest

from hf_sern.corpora import label_names, load_dialogs, load_narratives
from hf_sern.corpora.dailydialog import respace

SHARED = Path(__file__).parents[3] / "shared" / "data"


@pytest.fixture
def raw_iemocap(write, tmp_path):
    names = ["Ses01F_impro02", "Ses01M_impro02", "Ses02F_script02_1", "Ses03M_impro05a", "Ses04F_script02_2"]
    for name in [*names, "Ses05F_impro02", "Ses05M_script01_1", "Ses05M_script01_1b"]:
        folder = f"IEMOCAP_full_release/Session{name[4]}/dialog"
        write(
            f"{folder}/transcriptions/{name}.txt",
            f"{name}_M000 [001.0000-002.0000]: The boat leaks: look.\r\n"
            "F: Mm.\r\n"
            f"{name}_F000 [002.5000-003.0000]: [LAUGHTER] We swim!\r\n"
            f"{name}_MXX0 [003.0000-003.5000]: Oh.\r\n"
            f"{name}_M001 [004.0000-005.0000]: Really?\r\n",
        )
        labels = {"F000": "exc", "M000": "fru", "M001": "sur"}
        blocks = (
            f"[1.0000 - 2.0000]\t{name}_{turn}\t{code}\t[3.0000, 2.5000, 2.0000]\nC-E1:\tAnger;\t()\n\n"
            for turn, code in labels.items()
        )
        write(f"{folder}/EmoEvaluation/{name}.txt", "% [START_TIME - END_TIME] TURN_NAME\n\n" + "".join(blocks))
        write(f"{folder}/EmoEvaluation/Categorical/{name}_e1_cat.txt", "not labels")
        write(f"{folder}/transcriptions/._{name}.txt", b"\x00\x05\xff")
    return tmp_path


def test_raw_iemocap(raw_iemocap, turns):
    data = load_dialogs("iemocap", raw_iemocap)
    assert {split: list(data[split]["id"]) for split in data} == {
        "train": ["Ses01M_impro02", "Ses03M_impro05a", "Ses04F_script02_2"],
        "validation": ["Ses01F_impro02", "Ses02F_script02_1"],
        "test": ["Ses05F_impro02", "Ses05M_script01_1", "Ses05M_script01_1b"],
    }
    assert turns(data["test"], "id", "speaker", "text", "label")[:5] == [
        ("Ses05F_impro02_M000", "M", "The boat leaks: look.", "frustrated"),
        ("Ses05F_impro02_line2", "F", "Mm.", None),
        ("Ses05F_impro02_F000", "F", "[LAUGHTER] We swim!", "excited"),
        ("Ses05F_impro02_MXX0", "M", "Oh.", None),
        ("Ses05F_impro02_M001", "M", "Really?", None),
    ]


@pytest.mark.parametrize(
    ("classes", "names", "kept"),
    [
        (6, "angry excited frustrated happy neutral sad", ["frustrated", "excited"]),
        ("5", "angry excited happy neutral sad", ["excited"]),
        (4, "angry happy neutral sad", ["happy"]),
    ],
)
def test_iemocap_classes(classes, names, kept, raw_iemocap, turns):
    folder = raw_iemocap / "IEMOCAP_full_release"
    data = load_dialogs("iemocap", folder, splits=["test"], classes=classes, drop_unlabelled=True)
    assert label_names(data) == names.split()
    assert turns(data["test"], "label") == kept * 3


def test_an_iemocap_fold_holds_out_one_training_session(raw_iemocap):
    data = load_dialogs("iemocap", raw_iemocap, fold=1)
    assert {split: {name[4] for name in data[split]["id"]} for split in data} == {
        "train": {"2", "3", "4"},
        "validation": {"1"},
        "test": {"5"},
    }
    assert sum(data.num_rows.values()) == 8


def test_iemocap_tsv_edition_is_joined_on_the_dialog_id(write, tmp_path, turns):
    write("iemocap_emotion.mapping", "sad\t0\nangry\t1")
    write("iemocap_valid_utterances.tsv", 'd1\t"Go\tNo\nd2\tWhy\n')
    write("iemocap_valid_speakers.tsv", "d2\t0\nd1\t1\t0\n")
    write("iemocap_valid_loss_mask.tsv", "d1\t1\t0\nd2\t1\n")
    write("iemocap_valid_emotion.tsv", "d2\t0\nd1\t1\t1\n")
    assert turns(
        load_dialogs("iemocap", tmp_path, splits=["validation"])["validation"], "speaker", "text", "label"
    ) == [
        ("B", '"Go', "angry"),
        ("A", "No", None),
        ("A", "Why", "sad"),
    ]
    write("iemocap_valid_emotion.tsv", "d2\t0\nd1\t1\n")
    with pytest.raises(ValueError, match=r"turns in d1: .* 1 in iemocap_valid_emotion"):
        load_dialogs("iemocap", tmp_path, splits=["validation"])


@pytest.mark.parametrize("apostrophe", ["’".encode(), b"\x92", b"\xc2\x92"])
def test_meld(apostrophe, meld, turns):
    path = meld / "dev_sent_emo.csv"
    path.write_bytes(path.read_bytes().replace("’".encode(), apostrophe))
    assert turns(load_dialogs("meld", meld)["validation"], "id", "text", "label") == [
        ("dev_dia0_utt2", "The kettle’s gone!", "surprise"),
        ("dev_dia0_utt10", "Tea, then.", "neutral"),
        ("dev_dia1_utt0", "NA", "anger"),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"anger", b"angst", "line 3: the emotion 'angst' is none of"),
        (b"0,2", b"0,10", "line 4: test_dia0 already has an Utterance_ID 10"),
        (b",0,2", b"", "the row and the header differ in length"),
        (b"Speaker", b"Who", "no column Speaker"),
    ],
)
def test_damaged_meld(old, new, message, meld):
    path = meld / "test_sent_emo.csv"
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(ValueError, match=message):
        load_dialogs("meld", meld)


def test_emorynlp(write, tmp_path, turns):
    write(
        "emorynlp_test_final.csv",
        "Utterance,Speaker,Emotion,Scene_ID,Utterance_ID,Season,Episode\n"
        "Hush.,['Ana Roy'],Mad,1,1,1,12\n"
        "Yes!,\"['Ben', 'Ana Roy']\",Joyful,1,1,11,2\n",
    )
    data = load_dialogs("emorynlp", tmp_path, splits=["test"])["test"]
    assert len(data) == 2
    assert turns(data, "speaker", "label") == [("Ana Roy", "mad"), ("Ana Roy & Ben", "joyful")]


@pytest.mark.parametrize("zipped", [False, True])
def test_dailydialog(zipped, write, tmp_path, turns):
    both = "Soup ? __eou__ I ’ d love some ! __eou__\n"
    for split, text, labels in (
        ("train", both + "One . __eou__ Two . __eou__\n", "0 4 \n1 \n"),
        ("test", both + "Ugh . __eou__\n", "0 4 \n2 \n"),
    ):
        write(f"{split}/dialogues_{split}.txt", text)
        write(f"{split}/dialogues_emotion_{split}.txt", labels)
        if zipped:
            shutil.make_archive(tmp_path / split, "zip", tmp_path, split)
            shutil.rmtree(tmp_path / split)
    data = load_dialogs("dailydialog", tmp_path, splits=["train", "test"])
    assert turns(data["train"], "speaker", "text", "label") == [
        ("A", "Soup?", "neutral"),
        ("B", "I’d love some!", "happiness"),
        ("A", "One.", None),
        ("B", "Two.", None),
    ]
    assert "test dialogs that stand verbatim in train" in data["test"].info.description
    assert turns(load_dialogs("dailydialog", tmp_path, splits=["test"], drop_seen=True)["test"], "text") == ["Ugh."]


@pytest.mark.parametrize(
    "pair",
    [
        ("I ’ Ve lost it , haven ' t I ? ", "I’ve lost it, haven't I?"),
        ('She said " not yet " ( twice ) .', 'She said "not yet" (twice).'),
        ("It's $ 4 . 25 , or 3 , 000 cents . 10 % off", "It's $4.25, or 3,000 cents. 10% off"),
        ("Fine.Ask the U.S.A ... “ now ”", "Fine. Ask the U.S.A... “now”"),
    ],
)
def test_respace(pair):
    assert respace(pair[0]) == pair[1]


def test_a_damaged_zip_is_named_as_such(write, tmp_path):
    write("test.zip", "<html>")
    with pytest.raises(ValueError, match=r"zip file in .* is damaged"):
        load_dialogs("dailydialog", tmp_path, splits=["test"])


@pytest.mark.parametrize("form", ["unpacked", "zip", "folder with zip"])
def test_movie_reviews(form, write, tmp_path):
    for polarity in ("neg", "pos"):
        for fold in (6, 7, 8, 9):
            write(f"src/movie_reviews/{polarity}/cv{fold}01_5.txt", f"a {polarity} film . \r\nthe end . \n")
    write("src/movie_reviews/pos/._cv601_5.txt", b"\xff")
    archive = shutil.make_archive(tmp_path / "movie_reviews", "zip", tmp_path / "src")
    data = load_narratives("movie_reviews", {"unpacked": tmp_path / "src", "zip": archive}.get(form, tmp_path))
    assert data.num_rows == {"train": 2, "validation": 2, "test": 4}
    assert label_names(data) == ["negative", "positive"]
    assert data["validation"][1] == {
        "id": "pos/cv701_5",
        "person": "pos/cv701_5",
        "position": 1,
        "text": "a pos film . \r\nthe end . \n",
        "label": 1,
        "baseline": -1,
    }


def test_empathic_reactions(write):
    rows = [f"R_{who}_{n},R_{who},0,{n % 2},essay {n}\n" for who in "fedcba" for n in (5, 1, 3, 2, 4)]
    path = write("messages.csv", "message_id,response_id,empathy_bin,distress_bin,essay\n" + "".join(rows))
    data = load_narratives("empathic_reactions", path.parent, target="distress", fold=4)
    assert {split: {name[2] for name in data[split]["person"]} for split in data} == {
        "train": set("bcd"),
        "validation": set("af"),
        "test": set("e"),
    }
    assert label_names(data) == ["low", "high"]
    assert [(row["position"], row["text"], row["label"], row["baseline"]) for row in data["test"]] == [
        (1, "essay 2", 0, 1),
        (2, "essay 3", 1, 1),
        (3, "essay 4", 0, 1),
        (4, "essay 5", 1, 1),
    ]


def test_brighter_de(write, tmp_path):
    header = "id,text,anger,disgust,fear,joy,sadness,surprise\n"
    write("dev.csv", header + "a,Toll,0,0,0,1,0,1\nb,Igitt,0,1,0,0,0,0\nc,Nanu,0,0,0,0,0,1\nd,Ach,0,0,0,1,1,0\n")
    data = load_narratives("brighter_de", tmp_path, splits=["validation"])["validation"]
    assert [(row["id"], label_names(data)[row["label"]]) for row in data] == [("a", "positive"), ("b", "negative")]
    assert "both sentiments or neither, left out: 2" in data.info.description


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs the real corpora")
class TestRealCorpora:
    def test_iemocap_has_the_papers_test_classes(self, turns):
        data = load_dialogs("iemocap", SHARED / "iemocap_tsv")
        assert data.num_rows == {"train": 108, "validation": 12, "test": 31}
        assert sum(len(turns(split, "id")) for split in data.values()) == 7433
        counts = Counter(turns(data["test"], "label"))
        assert [counts[name] for name in ("angry", "excited", "neutral", "sad")] == [170, 299, 384, 245]

    @pytest.mark.parametrize(("corpus", "size"), [("meld", 2610), ("emorynlp", 984), ("dailydialog", 7740)])
    def test_test_turns(self, corpus, size, turns):
        assert len(set(turns(load_dialogs(corpus, SHARED / corpus, splits=["test"])["test"], "id"))) == size

    @pytest.mark.parametrize(
        ("corpus", "train", "test"),
        [("movie_reviews", 1400, 400), ("empathic_reactions", 222 * 4, 75 * 4), ("brighter_de", 1807, 1863)],
    )
    def test_narratives(self, corpus, train, test):
        data = load_narratives(corpus, SHARED / corpus, splits=["train", "test"])
        assert data.num_rows == {"train": train, "test": test}
