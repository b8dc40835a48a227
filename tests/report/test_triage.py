import subprocess
import sys
import weakref

import pytest
from hypothesis import given
from hypothesis import strategies as st
from report.made_up import DESK, said, system, turn

from hf_sern.report.triage import Ranking, dialog_concern, speaker_concerns, worst

dialogs = st.lists(st.builds(said, st.sampled_from("AB"), st.floats(-1, 1)), min_size=1, max_size=12)


def alone(*valences):
    return [said("Ana", valence) for valence in valences]


def test_a_customer_who_leaves_outranks_an_agents_apologies():
    (first, concern), (second, _) = worst(DESK.items(), 2)
    assert (first, second) == ("leaving", "apologies")
    assert (concern.speaker, concern.turn, concern.result["text"]) == ("customer", 5, "Cancel my account.")


def test_of_two_who_sank_as_low_the_one_who_did_not_recover_comes_first():
    ranked = worst([("recovered", alone(-0.8, -0.8, 0.7, 0.7, 0.7)), ("left", alone(0.7, 0.7, 0.7, -0.8, -0.8))], 2)
    assert [name for name, _ in ranked] == ["left", "recovered"]


def test_the_mood_weighs_the_lowest_the_last_and_the_angriest_turns():
    [concern] = speaker_concerns(alone(0, -0.7, 0.7), Ranking(decay=0.5, ending_weight=0.25, anger_weight=2))
    depth, ending = (4 * -0.7 + 2 * 0 + 0.7) / 7, (4 * 0.7 + 2 * -0.7 + 0) / 7
    anger = (4 * 0.88 + 3 * 0.02) / 7
    assert concern[:3] == pytest.approx((0.75 * depth + 0.25 * ending - 2 * anger, -0.7, ending))


@pytest.mark.parametrize("later_turns", [0, 10])
def test_one_outburst_outranks_many_apologies(later_turns):
    ranked = worst([("apologies", alone(*[-0.4] * 10)), ("outburst", alone(*[0] * 10, -0.9, *[0] * later_turns))], 1)
    assert ranked[0][0] == "outburst"


def test_an_angry_customer_is_the_reason_even_if_the_model_finds_the_apology_as_sad():
    dialog = [turn("customer", "neutral"), turn("agent", "sadness", "I'm so sorry."), turn("customer", "anger")]
    assert dialog_concern(dialog).turn == 2


def test_spellings_are_one_speaker_and_unread_turns_keep_their_place_but_do_not_count():
    dialog = [system(), said("Ana", 0), said("Ben", -1, warning="Unreadable."), said("ana", -0.5)]
    assert [(concern.speaker, concern.turn) for concern in speaker_concerns(dialog)] == [("Ana", 3)]


def test_dialogs_without_a_valence_are_left_out():
    assert worst([("topics", [turn("Ana", "login", labels=["login", "billing"])]), ("empty", [])], 5) == []


@given(dialogs, st.integers(0, 11))
def test_a_worse_turn_never_makes_a_dialog_look_better(dialog, index):
    worse = [result | {"valence": -1.0} if n == index else result for n, result in enumerate(dialog)]
    assert dialog_concern(worse).mood <= dialog_concern(dialog).mood + 1e-9


@given(dialogs)
def test_a_cheerful_third_speaker_hides_nothing(dialog):
    assert dialog_concern([*dialog, *[said("Cy", 1.0)] * 9]).mood == dialog_concern(dialog).mood


def test_results_are_let_go_as_they_stream_through():
    class Tracked(dict):
        pass

    held, peak = weakref.WeakValueDictionary(), []

    def dialog(number):
        for index in range(50):
            held[number, index] = result = Tracked(said("Ana", -index / 50))
            peak.append(len(held))
            yield result

    assert len(worst(((number, dialog(number)) for number in range(50)), 3)) == 3
    assert max(peak) < 10


def test_the_report_needs_no_heavy_library_and_stays_callable_after_any_import():
    program = """
import sys, hf_sern.report.triage, hf_sern
assert hf_sern.report([]).startswith("<!doctype html>")
print(*{"torch", "transformers", "datasets"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == []
