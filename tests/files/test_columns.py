import pytest

from hf_sern.files.columns import find_column, result_columns

MELD = ["Sr No.", "Utterance", "Speaker", "Emotion", "Sentiment", "Dialogue_ID", "Utterance_ID", "Season"]


def test_meld_needs_no_flags():
    found = [find_column(MELD, role) for role in ("text", "speaker", "dialog", "label", "position", "split")]
    assert found == ["Utterance", "Speaker", "Dialogue_ID", "Emotion", "Utterance_ID", None]


@pytest.mark.parametrize("name", ["conversation_id", "Conversation ID", " CONVERSATION-ID ", "conversationId"])
def test_case_and_spacing_do_not_matter(name):
    assert find_column(["text", name], "dialog") == name
    assert find_column(["text", name], "id", chosen="conversation id") == name


def test_a_choice_wins_and_may_be_no_column():
    assert find_column(["text", "Text"], "text", chosen="Text") == "Text"
    assert find_column(["text", "turn"], "position", chosen="") is None


@pytest.mark.parametrize(
    ("columns", "options"),
    [(["text", "message"], {}), (["message"], {"chosen": "txt"}), (["message2"], {"required": True})],
)
def test_errors_name_the_columns_and_the_option(columns, options):
    with pytest.raises(ValueError, match=r"'message.*--text_column \(text_column="):
        find_column(columns, "text", **options)


def test_results_never_take_a_users_column():
    keys = ["label", "score", "scores"]
    assert list(result_columns(["Score"], keys).values()) == ["label", "predicted_score", "scores"]
    assert result_columns(["label", "predicted_label"], keys)["label"] == "predicted_predicted_label"
    assert result_columns(["scores.joy"], keys)["scores"] == "predicted_scores"
