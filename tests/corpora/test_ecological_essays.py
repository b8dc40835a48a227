import pytest

from hf_sern.corpora import load_narratives

HEADER = "user_id,text_id,text,timestamp,collection_phase,is_words,valence,arousal\n"


@pytest.fixture
def essays(write, tmp_path):
    """People 8 to 14 have four entries each, which the file lists newest first."""
    rows = [
        f"{person},{person}{day},Day {day} .,2024-06-0{day} 12:00:00,7,False,{day - 2}.0,{day % 3}.0\n"
        for person in range(8, 15)
        for day in (4, 3, 2, 1)
    ]
    write("train_subtask1.csv", HEADER + "".join(rows))
    write("test_labels_subtask1.csv", HEADER + '8,1,"I \' m fine , thanks .\\ n \\ nBye",2025-01-01,7,False,-2.0,2.0\n')
    return tmp_path


def test_validation_has_whole_people_and_the_later_entries_of_others(essays):
    data = load_narratives("ecological_essays", essays)
    assert data["validation"]["id"] == [
        *("81", "82", "83", "84", "93", "94"),
        *("131", "132", "133", "134", "143", "144"),
    ]
    assert data["train"]["id"][:4] == ["91", "92", "101", "102"]
    assert len({*data["train"]["id"], *data["validation"]["id"]}) == 28
    assert len(load_narratives("ecological_essays", essays, held_out_every=20)["validation"]) == 6


def test_ratings_are_halved_and_the_label_is_the_sign_of_the_valence(essays):
    rows = load_narratives("ecological_essays", essays)["validation"].to_list()[:4]
    assert [(row["position"], row["label"], *row["targets"].values(), row["baseline"]) for row in rows] == [
        (1, 0, -0.5, 0.5, -1),
        (2, 1, 0.0, 1.0, -1),
        (3, 2, 0.5, 0.0, -1),
        (4, 2, 1.0, 0.5, -1),
    ]


def test_the_entry_that_gives_the_baseline_is_left_out(essays):
    rows = load_narratives("ecological_essays", essays, splits=["validation"], baseline="first")["validation"]
    assert [(row["id"], row["baseline"]) for row in rows.to_list()[:4]] == [("82", 0), ("83", 0), ("84", 0), ("94", 2)]


def test_punctuation_is_put_back_as_it_was_typed(essays):
    assert load_narratives("ecological_essays", essays)["test"][0]["text"] == "I'm fine, thanks.\nBye"
    assert load_narratives("ecological_essays", essays, punctuation="published")["test"][0]["text"].startswith("I ' m")


def test_a_rating_off_the_scale_is_refused_with_its_line(essays, write):
    write("test_labels_subtask1.csv", HEADER + "8,1,Fine,2025-01-01,7,False,1.0,-1.0\n")
    with pytest.raises(ValueError, match=r"line 2: the arousal '-1\.0' is none of"):
        load_narratives("ecological_essays", essays)
