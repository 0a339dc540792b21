"""A student at work in each lab, in Chromium."""

import json

import nbformat
import pytest
from nbclient import NotebookClient
from playwright.sync_api import expect

from benchmarks.browsing import LABS, SITE, first_figure
from tests.labs.answers import WRONG

pytestmark = pytest.mark.slow

ENDLESS = "def hinge(w, x, y):\n    while True:\n        print(w)"


def specs(page):
    return json.loads(page.locator("#olk-lab").text_content())["steps"]


def step(page, number):
    return page.locator(".olk-step").nth(number - 1)


def press(place, name):
    place.get_by_role("button", name=name, exact=True).first.click()


def write(page, number, text):
    step(page, number).get_by_role("textbox").press("Control+a")
    page.keyboard.insert_text(text)


def check(page, number, text, state):
    write(page, number, text)
    page.keyboard.press("Shift+Enter")
    expect(step(page, number)).to_have_attribute("data-state", state)
    return step(page, number).locator(".olk-report")


def written(page, number):
    lines = step(page, number).locator(".cm-line")
    lines.first.scroll_into_view_if_needed()
    return "\n".join(lines.all_text_contents())


def download(page, folder, button="Download my notebook"):
    with page.expect_download() as started:
        page.get_by_text(button, exact=True).click()
    started.value.save_as(folder / "mine.ipynb")
    notebook = nbformat.read(folder / "mine.ipynb", 4)
    nbformat.validate(notebook)
    return notebook


def step_cells(notebook):
    return [cell for cell in notebook.cells if "step" in cell.metadata.get("tags", [])]


@pytest.mark.parametrize("name", LABS)
def test_a_student_works_through_a_lab_and_takes_it_away(read, name, tmp_path):
    page = read(name)
    figure, readout = first_figure(page)
    books = readout.text_content()
    sent = []
    page.context.on("request", lambda r: sent.append((r.method, "?" in r.url)))
    for number, spec in enumerate(specs(page), 1):
        assert written(page, number) == spec["starter"]
        press(step(page, number), "Check")
        expect(step(page, number)).to_contain_text("is not written yet")
        for old, new, words in WRONG[name.removeprefix("lab_")][spec["name"]]:
            report = check(page, number, spec["solution"].replace(old, new), "failed")
            expect(report).to_contain_text(words)
            expect(report).to_contain_text("Expected")
        check(page, number, spec["solution"], "passed")
    expect(page.get_by_text("Steps passed: 7 of 7.")).to_be_visible()
    expect(figure).to_have_attribute("data-state", "edited")
    expect(figure).to_have_attribute("aria-busy", "false")
    assert readout.text_content() == books
    expect(figure.locator(".olk-error").first).to_be_empty()

    notebook = download(page, tmp_path)
    assert set(sent) <= {("GET", False)}
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    for number, cell in enumerate(step_cells(notebook), 1):
        assert cell.outputs[0].text.startswith(f"Step {number} passes.")
    assert "waiting" not in str([cell.get("outputs") for cell in notebook.cells])


def test_enter_ends_a_line_that_is_typed_slowly(read):
    page = read("lab_pam")
    write(page, 1, "def hinge(w, x, y):")
    for line in "score = w @ x", "margin = y * score", "return max(0, 1 - margin)":
        page.keyboard.press("Enter")
        page.keyboard.type(line)
        page.wait_for_timeout(700)  # in which an editor might offer to complete the last name
    press(step(page, 1), "Check")
    expect(step(page, 1)).to_have_attribute("data-state", "passed")


def test_hints_unfold_one_at_a_time_with_the_solution_last(read):
    page = read("lab_pam", live=False)
    section = page.locator("section section:has(.olk-step)").first
    titles = ["Hint 1", "Hint 2", "Solution"]
    for count, title in enumerate(titles, 1):
        expect(section.locator("summary:visible")).to_have_text(titles[:count])
        expect(section.locator(".solution pre")).to_be_hidden()
        section.get_by_text(title, exact=True).click()
    assert section.locator(".solution pre").inner_text().strip() == specs(page)[0]["solution"]


def test_editing_the_figure_gives_no_solution_away(read):
    page = read("lab_pam", live=False)
    figure, _ = first_figure(page)
    press(figure, "Edit the code")
    expect(figure.get_by_role("textbox", name="The figure's code")).to_be_visible()
    assert "def pam_step" not in figure.text_content()


def test_a_stuck_student_goes_on_and_the_figure_runs_their_code_right_or_wrong(read):
    page = read("lab_pam")
    figure, readout = first_figure(page)
    books = readout.text_content()
    _, pa_step, pa, *_, averaged = (spec["solution"] for spec in specs(page))
    check(page, 1, "def hinge(:", "failed")
    check(page, 2, pa_step.replace("min(C, ", "("), "failed")
    check(page, 3, pa, "passed")
    expect(figure).to_contain_text("Your code: pa_step, pa. Not passing: pa_step.")
    expect(figure).to_contain_text("Yours could not be used for hinge.")
    expect(readout).not_to_have_text(books)
    check(page, 2, pa_step, "passed")
    expect(readout).to_have_text(books)
    check(page, 7, averaged.replace("return ", "return -"), "failed")
    expect(readout).to_contain_text("89% to 90% for averaged PA")
    figure.get_by_role("slider").first.press("Home")
    expect(readout).to_contain_text("37% for PAm; from 89%")


def test_a_later_check_uses_the_students_own_earlier_code(read):
    page = read("lab_pam")
    hinge, pa_step, *_ = (spec["solution"] for spec in specs(page))
    check(page, 1, f"{hinge}\ndef squared(x):\n    return x @ x", "passed")
    check(page, 2, pa_step.replace("(x @ x)", "squared(x)"), "passed")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("def hinge(w, x, y)\n    return 0", "Line 1: SyntaxError"),
        ("import scipy", "Line 1: ModuleNotFoundError"),
        ("def hinge(w, x, y):\n    raise SystemExit", "Line 2: SystemExit"),
        ("def hinge(w, x, y):\n    return hinge(w, x, y)", "RecursionError"),
        ("def hinge(w, x, y):\n    raise ValueError('<img src=x>')", "ValueError: <img src=x>"),
    ],
)
def test_an_error_is_shown_as_text_and_loses_nothing(read, text, words):
    page = read("lab_pam")
    expect(check(page, 1, text, "failed")).to_contain_text(words)
    expect(step(page, 1).locator(".cm-lintRange")).not_to_have_count(0)
    assert written(page, 1) == text
    check(page, 1, specs(page)[0]["solution"], "passed")


def test_an_endless_loop_is_stopped_by_hand_or_by_the_clock_and_survives_a_reload(read):
    page = read("lab_pam")
    check(page, 1, ENDLESS, "running")
    press(step(page, 1), "Stop")
    expect(step(page, 1)).to_contain_text("Your code was stopped")
    check(page, 2, specs(page)[1]["solution"], "passed")
    press(step(page, 1), "Check")
    expect(step(page, 1)).to_have_attribute("data-state", "running")
    expect(step(page, 1)).to_contain_text("Your code was stopped")
    press(step(page, 1), "Check")
    page.reload()
    assert written(page, 1) == ENDLESS
    check(page, 3, specs(page)[2]["solution"], "passed")


def test_a_loop_that_only_the_figure_meets_can_be_stopped(read):
    page = read("lab_pam")
    figure, readout = first_figure(page)
    loop = "    while len(W) == 51:\n        pass\n    counts ="
    check(page, 7, specs(page)[6]["solution"].replace("    counts =", loop), "passed")
    press(figure, "Stop")
    expect(figure).to_contain_text("Your code was stopped, so this is the book's.")
    expect(figure).to_have_attribute("data-state", "live")
    figure.get_by_role("slider").first.press("Home")
    expect(readout).to_contain_text("37% for PAm")


def test_a_check_is_not_blamed_for_a_loop_in_the_figure_or_in_another_step(read):
    page = read("lab_pam")
    _, pa_step, pa, *_, averaged = (spec["solution"] for spec in specs(page))
    loop = "    while len(W) == 51:\n        pass\n    counts ="
    check(page, 7, averaged.replace("    counts =", loop), "passed")
    check(page, 2, pa_step, "passed")
    press(step(page, 7), "Reset")
    check(page, 1, ENDLESS, "running")
    check(page, 3, pa, "passed")
    expect(step(page, 1)).to_contain_text("Your code was stopped")


def test_work_survives_a_reload_reaches_another_tab_and_can_be_reset(read):
    page = read("lab_pam")
    hinge, pa_step, *_ = specs(page)
    other = page.context.new_page()
    other.goto(page.url)
    check(page, 1, hinge["solution"], "passed")
    write(page, 2, "# half a thought")
    expect(step(other, 2)).to_contain_text("# half a thought")
    page.reload()
    assert [written(page, 1), written(page, 2)] == [hinge["solution"], "# half a thought"]
    expect(first_figure(page)[0]).to_contain_text("Your code: hinge.")

    press(step(page, 2), "Reset")
    assert written(page, 2) == pa_step["starter"]
    press(step(page, 2), "Undo the reset")
    assert written(page, 2) == "# half a thought"
    press(page, "Reset the lab")
    expect(page.get_by_text("Steps passed: 0 of 7.")).to_be_visible()
    press(page, "Undo the reset")
    expect(page.get_by_text("Steps passed: 1 of 7.")).to_be_visible()
    press(page, "Reset the lab")
    page.reload()
    assert [written(page, 1), written(page, 2)] == [hinge["starter"], pa_step["starter"]]


def test_a_browser_that_keeps_nothing_says_so_and_still_checks(read):
    page = read("lab_pam")
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    check(page, 1, specs(page)[0]["solution"], "passed")
    expect(page.get_by_text("will not keep your work")).to_be_visible()


def test_from_a_disk_one_can_write_print_and_download_but_not_check(browser, tmp_path):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto((SITE / "book" / "lab_gibbs.html").as_uri())
        write(page, 2, "# mine, with λ")
        press(step(page, 2), "Check")
        expect(step(page, 2)).to_contain_text("Python needs the book to be served")
        notebook = download(page, tmp_path, "Download the notebook")
        assert step_cells(notebook)[1].source == "# mine, with λ\n\n\nlab.check(2, gibbs_measure)"
        page.emulate_media(media="print")
        assert step(page, 2).inner_text().strip() == "# mine, with λ"
