import pytest
from server.serving import KEY

from hf_sern_cli import main

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)

MARKUP = "<img src=x onerror=alert(1)>"
TABLE = f"speaker,first,second\nAna,I got the job!,1\nBen,{MARKUP},2\n"
DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture
def tab(browser):
    """A script's error, or anything that the page's policy blocks, fails the test."""
    tab, problems = browser.new_page(), []
    tab.on("pageerror", lambda error: problems.append(error))
    tab.on("console", lambda said: said.type != "error" or "status of 4" in said.text or problems.append(said.text))
    yield tab
    tab.close()
    assert not problems


def test_a_typed_chat_shows_each_turns_emotion_in_its_context(tab, client, emotions):
    tab.goto(str(client.base_url))
    texts = ["I got the job!", MARKUP, "Thank you."]
    for text in texts:
        tab.fill("#text", text)
        tab.press("#text", "Enter")
    wanted = emotions([{"speaker": who, "text": text} for who, text in zip(["Ana", "Ben", "Ana"], texts, strict=True)])
    expect(tab.locator("#said li")).to_contain_text([f"{each['speaker']}: {each['text']}" for each in wanted])
    expect(tab.locator("#said .chip")).to_contain_text([f"{each['label']} {each['score']:.0%}" for each in wanted])
    expect(tab.locator("#said .note")).to_contain_text([f"topic: {each['topic']}" for each in wanted])


def test_a_dropped_file_gets_the_report_of_predict_once_its_column_is_named(tab, client, dialog_folder, tmp_path):
    tab.goto(str(client.base_url))
    expect(tab.locator("#drop")).to_be_visible()
    tab.evaluate(DROP, ["chat.csv", TABLE])
    expect(tab.get_by_role("alert")).to_contain_text("--text_column")
    tab.get_by_label("--text_column").fill("first")
    tab.get_by_text("Read again").click()
    expect(tab.frame_locator("iframe").locator("main")).to_contain_text(MARKUP)
    with tab.expect_download() as download:
        tab.get_by_text("Save this report").click()

    (tmp_path / "chat.csv").write_text(TABLE)
    flags = ["--model", str(dialog_folder), "--text_column", "first", "-o", str(tmp_path / "chat.html")]
    assert main(["predict", str(tmp_path / "chat.csv"), *flags]) == 0
    saved, wanted = (
        path.read_text().partition("<main>")[2] for path in (download.value.path(), tmp_path / "chat.html")
    )
    assert saved == wanted != ""


def test_the_page_asks_for_the_key(tab, locked):
    tab.goto(str(locked.base_url))
    tab.fill("#key", "wrong")
    tab.press("#key", "Enter")
    expect(tab.get_by_role("alert")).to_have_text("That key is wrong.")
    tab.fill("#key", KEY)
    tab.press("#key", "Enter")
    expect(tab.locator("#drop")).to_be_visible()
    diary = b"date,text,baseline\n2024-03-01,It was a good day.,low\n2024-03-02,That is awful.,low\n"
    tab.set_input_files("#file", {"name": "diary.csv", "mimeType": "text/csv", "buffer": diary})
    expect(tab.frame_locator("iframe").locator("main")).to_contain_text("That is awful.")
    expect(tab.locator("#chat")).to_be_hidden()
