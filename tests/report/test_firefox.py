"""A morning's work in a second browser."""

import shutil

import pytest
from report.made_up import DESK

from hf_sern.report.page import report

webdriver = pytest.importorskip("selenium.webdriver")
FIREFOX, GECKODRIVER = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")


@pytest.mark.skipif(not (FIREFOX and GECKODRIVER), reason="needs Firefox and geckodriver on PATH")
def test_find_a_chat_read_it_save_it_and_go_back(tmp_path):
    from selenium.webdriver.support.wait import WebDriverWait

    report(list(DESK.values()), names=DESK, title="Desk").save(tmp_path / "desk.html")
    options = webdriver.FirefoxOptions()
    options.binary_location = FIREFOX
    options.add_argument("--headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(tmp_path))
    with webdriver.Firefox(options, webdriver.FirefoxService(GECKODRIVER)) as browser:

        def find(selector):
            return browser.find_elements("css selector", selector)

        def texts(selector):
            return [element.text for element in find(selector)]

        browser.get((tmp_path / "desk.html").as_uri())
        assert texts(".rows .name") == ["leaving", "apologies", "thanks"]
        find("[type=search]")[0].send_keys("parcel")
        find(".rows a")[0].click()
        assert texts(".lane .speaker") == ["agent", "customer"]
        browser.switch_to.active_element.send_keys(webdriver.Keys.RIGHT)
        assert texts(".selected .text") == ["Cancel my account."]
        browser.back()
        assert texts(".rows .name") == ["leaving", "apologies"]
        find(".toolbar button")[-1].click()
        saved = tmp_path / "Desk.csv"
        WebDriverWait(browser, 20, 0.05).until(lambda _: saved.exists() and saved.stat().st_size)
        assert len(saved.read_text(encoding="utf-8").splitlines()) == 3
