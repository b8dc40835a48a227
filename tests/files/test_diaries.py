import pytest

from hf_sern.files import read

ENTRIES = ["Rain.\n\n15 May is far off, and 2024-05-15 too.", "Sun."]
DAYS = ["2024-03-14", "2024-03-15"]


@pytest.fixture
def people(save):
    return lambda content, name: [
        (each["person"], each["times"], each["narratives"]) for each in read(save(content, name), "state-of-mind")
    ]


@pytest.mark.parametrize(
    "heading",
    [
        "## 2024-03-{}",
        "{}.03.2024",
        "3/{}/24:",
        "**March {}th, 2024**",
        "Thursday, {} March 2024\n======",
        "---\n# Donnerstag, {}. März 2024",
        "### {} de marzo de 2024",
        "[2024-03-{}]",
        "2024年3月{}日",
        "Date: {} Mar 2024",
        "2024年3月{}日(木)",
        "2024年3月{}日 星期四",
        "{} марта 2024 г.",
        "## Thu 3/{}/24",
        "## Day 3 - 2024-03-{}",
        "## March\n### 2024-03-{}",
    ],
)
def test_a_date_over_each_entry_newest_first(people, heading):
    content = f"# My year\n\n{heading.format(15)}\n{ENTRIES[1]}\n\n{heading.format(14)}\n\n{ENTRIES[0]}\n"
    assert people(content, "diary.md") == [(None, DAYS, ENTRIES)]


def test_a_headings_title_is_read_and_a_date_may_lack_its_year(people):
    assert people("# 2024-03-14 21:30 - Awful day\nRain.\n", "diary.md") == [
        (None, ["2024-03-14T21:30:00"], ["Awful day\nRain."])
    ]
    assert people("Monday, March 4\nRain.\nMarch 5\nSun.\n", "diary.txt") == [(None, [None, None], ["Rain.", "Sun."])]


@pytest.mark.parametrize(
    "story", ["14 March 2024 was the day.\nIt rained.", "Day 1\nRain.\nDay 2\nSun.", "10 reasons\nto stay"]
)
def test_a_story_without_date_headings_is_one_narrative(save, story):
    assert read(save(story, "story.txt"), "narrative-sentiment") == [story]


@pytest.mark.parametrize("folder", ["diary/", "diary.zip"])
@pytest.mark.parametrize(
    "name",
    [
        "2024-03-{}.md",
        "Beach {}.03.2024.txt",
        "202403{}.txt",
        "2024/03/{}.md",
        "2024/March/{}.md",
        "March {}, 2024.txt",
    ],
)
def test_a_folder_of_dated_files_is_one_diary(people, folder, name):
    files = {name.format(15): f"---\ntags: [a]\n---\n{ENTRIES[1]}", name.format(14): ENTRIES[0], "photo.jpg": b"\xff"}
    assert people(files, folder) == [(None, DAYS, ENTRIES)]


@pytest.mark.parametrize("top", ["---\ntitle: x\ndate: '2024-03-{}'\n---\n", "# 2024-03-{}\n"])
def test_files_that_have_their_dates_inside_are_one_diary(people, top):
    files = {"a.md": top.format(15) + ENTRIES[1], "b.md": top.format(14) + ENTRIES[0]}
    assert people(files, "diary/") == [(None, DAYS, ENTRIES)]


def test_an_entry_on_each_line(people):
    assert people("2024-03-14 Rain.\n2024-03-15 Sun.\n", "diary.txt") == [(None, DAYS, ["Rain.", "Sun."])]


def test_day_ones_text_export_without_the_weather(people):
    entry = "\tDate:\tMarch {}, 2024 at 9:15:00\u202fPM GMT+1\n\tWeather:\t5°C Cloudy\n\n{}\n\n"
    assert people(entry.format(14, "Rain.") + entry.format(15, "Sun."), "Journal.txt") == [
        (None, [f"{day}T21:15:00+01:00" for day in DAYS], ["Rain.", "Sun."])
    ]


@pytest.mark.parametrize("name", ["diary.md", "diary.txt"])
def test_a_diary_is_not_taken_for_a_dialog(dialogs, caplog, name):
    with pytest.raises(ValueError, match=r"Day One journal, which holds no dialog\. --task state-of-mind"):
        dialogs({"entries": [{"creationDate": "2024-03-15T02:30:00Z", "text": "Sun."}]}, "Journal.json")
    assert len(dialogs("## 2024-03-15\nSun.\n", name)) == 2
    assert "looks like a diary" in caplog.text


def test_folders_are_people_unless_they_are_years_or_months(people):
    files = {"Ida/2023/December/2023-12-31.md": "a", "Ida/2024/01/2024-01-01.md": "b", "Jon/2024-01-01.md": "c"}
    assert [(person, texts) for person, _, texts in people(files, "diaries/")] == [("Ida", ["a", "b"]), ("Jon", ["c"])]


def test_day_one_in_local_time_without_its_markup(people):
    entries = [
        {
            "creationDate": "2024-03-15T02:30:00Z",
            "timeZone": "America/New_York",
            "text": "![](dayone-moment://A1)\nSun\\!",
        },
        {"creationDate": "2024-03-13T02:30:00Z", "timeZone": "Nowhere/Known", "text": "Rain\\."},
        {"creationDate": "2024-03-14T02:30:00Z", "photos": [{}]},
    ]
    files = {"Journal.json": {"metadata": {"version": "1.0"}, "entries": entries}, "photos/a.jpeg": b"\xff"}
    assert people(files, "a.zip") == [
        (None, ["2024-03-13T02:30:00+00:00", "2024-03-14T22:30:00-04:00"], ["Rain.", "Sun!"])
    ]


def test_a_table_with_dates_is_one_person_and_without_them_nobodys(people):
    assert people("Date,Entry\n45366,Sun.\n45365,Rain.\n", "a.csv") == [(None, DAYS, ["Rain.", "Sun."])]
    assert [texts for *_, texts in people("text\nSun.\nRain.\n", "a.csv")] == [["Sun."], ["Rain."]]
