"""Two markers, the real `mlcourse mark`, and no mouse."""

import socket

from playwright.sync_api import expect

from benchmarks.server import marking
from tests.courses import results

SCROLLS = (
    "[...document.querySelectorAll('html, section')].some(e => e.scrollHeight > e.clientHeight)"
)
# A marker reads for `pause` milliseconds between keys. A test need not wait for that.
CLOCK = "window.pause = 1000; window.time = 0; performance.now = () => (time += pause)"


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        page.wait_for_function("() => !document.body.ariaBusy")


def sign_in(browser, link, errors):
    page = browser.new_context(viewport={"width": 1280, "height": 720}).new_page()
    page.on("pageerror", lambda error: errors.append(error))
    page.on("dialog", lambda dialog: errors.append(dialog))
    page.add_init_script(CLOCK)
    page.goto(link)
    return page


def test_two_markers_by_keyboard_across_a_restart(course, browser):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port, errors = f"--port={free.getsockname()[1]}", []
    with marking(course.root, port) as link:
        first, second = sign_in(browser, link, errors), sign_in(browser, link, errors)
        press(first, "Enter", "t", "a")  # the cause that hit two students
        press(second, "Enter")
        assert first.url.partition("work=")[2][:12] not in second.url
        assert not first.evaluate(SCROLLS)

        press(first, "2")
        first.reload()
        press(first, "d")
        expect(first.locator("[name=item]:checked")).to_have_count(0)

        second.goto(first.url)
        press(second, "2", "Enter")
        press(first, "1", "c")
        first.keyboard.type("And zero?")
        first.reload()
        expect(first.get_by_text("Your draft")).to_be_visible()
        expect(first.get_by_label("Comment")).to_have_value("And zero?")
        press(first, "Enter")
        saved, yours = first.locator(".versions .card").all_inner_texts()
        assert "Covers zero" in saved and "is positive" in yours and "And zero?" in yours
        press(first, "Enter", "c", "ArrowDown")
        expect(first.get_by_label("Comment")).to_have_value("And zero?")

        press(first, "Escape", "r")
        first.keyboard.type("Is brief")
        press(first, "Tab", "0", ",", "5")
        press(first, "Enter", "3")
        expect(first.locator("#total")).to_have_text("0.5")
        unsaved = first.url

    press(first, "Enter")
    expect(first.get_by_role("alert")).to_contain_text("Not saved")
    with marking(course.root, port) as link:
        first.goto(link)
        press(first, "Enter")
        assert first.url == unsaved
        expect(first.locator("#total")).to_have_text("0.5")
        press(first, "Enter")
        second.goto(link)
        press(second, "Enter")
        second.evaluate("pause = 0")
        press(second, "f")
        unread = second.url
        press(second, "f")
        assert second.url == unread and "saved" not in unread
        second.evaluate("pause = 1000")
        for page in (second, first):
            while "/answer" in page.url:
                assert page.title() == "Marking ps1" and not page.locator(".answer img").count()
                press(page, "f")
    everyone = results(course).values()
    assert {standing.status for standing in everyone} == {"graded"} and not errors
    # The first marker replaced the second one's 2 with a 3, for the identical answer too.
    assert sorted(standing.questions[-1].score for standing in everyone) == [0.5, 3, 3, 5, 5]
