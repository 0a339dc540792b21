"""The built pages in Chromium: layout, formulas, tables, search, print and accessibility.

They are opened from disk, which shows that they need neither a server nor a particular path.
"""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
SITE = ROOT / "_build" / "html"
BOOK = re.findall(r"(?:root|file): (book/\w+)", (ROOT / "_toc.yml").read_text())
PAGES = [f"{name}.html" for name in BOOK] + ["genindex.html", "search.html?q=kernel"]
CHAPTER = "book/07_loss.html"
DESKTOP = {"width": 1280, "height": 900}
PHONE = {"width": 390, "height": 844}
NARROW_PHONE = {"width": 320, "height": 568}
A4_TEXT = {"width": 627, "height": 971}

# Lets fonts arrive and site.js answer a change of width, or a fold that has opened.
SETTLE = """async () => {
  for (let round = 0; round < 2; round++) {
    await new Promise(requestAnimationFrame);
    await document.fonts.ready;
  }
}"""

UNFOLD = "document.querySelectorAll('details.admonition').forEach((fold) => (fold.open = true))"

AXE = """async (only) => {
  const options = { resultTypes: ["violations"], preload: false, runOnly: only ?? undefined };
  const { violations } = await axe.run(document, options);
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id}, ${nodes.length} times: ${nodes[0].html.slice(0, 200)}`);
}"""

# Narrows each paragraph to nothing, so that it breaks wherever it may.
STRANDED_PUNCTUATION = """() => {
  const paragraphs = [...document.querySelectorAll("article p:has(span.math)")];
  for (const paragraph of paragraphs) paragraph.style.cssText = "width: 0; overflow-wrap: normal";
  return [...document.querySelectorAll("article p span.math")].flatMap((formula) => {
    const walker = document.createTreeWalker(formula.closest("p"), NodeFilter.SHOW_TEXT);
    walker.currentNode = formula;
    while (walker.nextNode() && formula.contains(walker.currentNode));
    const text = walker.currentNode;
    if (formula.contains(text) || !/^[,.;:?)]/.test(text.data)) return [];
    const mark = new Range();
    mark.setStart(text, 0);
    mark.setEnd(text, 1);
    const stranded = mark.getBoundingClientRect().left < formula.getBoundingClientRect().right - 1;
    return stranded ? [formula.textContent + text.data] : [];
  });
}"""

CRAMPED_CELLS = """() => [...document.querySelectorAll("article table:has(thead) td")]
  .filter((cell) => {
    const { width, right } = cell.getBoundingClientRect();
    return cell.textContent.length > 40 && (width < 150 || right > innerWidth);
  })
  .map((cell) => cell.textContent)"""

OUTSIDE_THE_COLUMN = """() => {
  const edge = document.querySelector("article").getBoundingClientRect().right;
  return [...document.querySelectorAll("article :is(table, pre, mjx-math, .eqno)")]
    .filter((box) => box.checkVisibility())
    .filter((box) => box.getBoundingClientRect().right > edge + 1)
    .map((box) => box.parentElement.textContent.slice(0, 80));
}"""

LOOKS_OF_WRAPPERS = """() => [...document.querySelectorAll("article :has(.olk-explore)")]
  .map((wrapper) => getComputedStyle(wrapper))
  .map(({ overflow, backgroundColor }) => `${overflow} ${backgroundColor}`)"""


@pytest.fixture
def visit(browser):
    """Open a page. An outside request, a missing file or an error fails the test."""
    context = browser.new_context()
    faults = []

    def open_page(address, viewport=DESKTOP, theme="light"):
        page = context.new_page()
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
        page.on("console", lambda message: message.type != "error" or faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.set_viewport_size(viewport)
        page.emulate_media(color_scheme=theme)
        page.goto(f"{SITE.as_uri()}/{address}")
        page.evaluate(SETTLE)
        return page

    yield open_page
    context.close()
    assert not faults


def style(locator, name):
    return locator.first.evaluate("(element, name) => getComputedStyle(element)[name]", name)


@pytest.mark.parametrize("address", PAGES)
def test_axe_finds_nothing_serious(visit, address):
    """Every rule runs at both widths, one in each theme. A theme changes only the colours."""
    page = visit(address)
    page.add_script_tag(path=ROOT / "node_modules" / "axe-core" / "axe.min.js")
    page.evaluate(UNFOLD)
    colour_rules = ["color-contrast", "link-in-text-block"]
    for viewport, theme, rules in [
        (DESKTOP, "light", None),
        (DESKTOP, "dark", colour_rules),
        (PHONE, "dark", None),
        (PHONE, "light", colour_rules),
    ]:
        page.set_viewport_size(viewport)
        page.emulate_media(color_scheme=theme)
        page.evaluate(SETTLE)
        assert page.evaluate(AXE, rules) == [], (viewport, theme)


@pytest.mark.parametrize("address", PAGES)
def test_a_page_reads_well_on_a_phone(visit, address):
    page = visit(address, PHONE)
    page.evaluate(UNFOLD)
    page.evaluate(SETTLE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert page.evaluate(CRAMPED_CELLS) == []
    assert page.evaluate(STRANDED_PUNCTUATION) == []


@pytest.mark.parametrize("address", PAGES)
def test_a_printed_page_is_black_on_white_unfolded_and_uncut(visit, address):
    page = visit(address, A4_TEXT, "dark")
    page.emulate_media(media="print")
    page.evaluate(SETTLE)
    assert style(page.locator("article"), "color") == "rgb(0, 0, 0)"
    assert style(page.locator("body"), "backgroundColor") == "rgb(255, 255, 255)"
    assert style(page.locator("article"), "colorScheme") == "light"
    folded = page.locator("details.dropdown p, details.hide table")
    assert folded.evaluate_all("parts => parts.every((part) => part.checkVisibility())")
    assert page.evaluate(OUTSIDE_THE_COLUMN) == []
    expect(page.locator("nav:visible")).to_have_count(0)


def test_the_column_holds_84_characters_of_code_even_in_a_solution(visit):
    page = visit(CHAPTER)
    page.evaluate(UNFOLD)
    assert 700 <= page.locator("article").bounding_box()["width"] <= 720
    code = page.locator(".solution .cell_input pre").first
    for length, fits in (84, True), (95, False):
        code.evaluate("(pre, line) => (pre.textContent = line)", "x" * length)
        assert code.evaluate("pre => pre.scrollWidth <= pre.clientWidth") == fits


def test_the_fonts_ship_with_the_site_and_so_do_their_licences(visit):
    fonts = "[...document.fonts].filter((f) => f.status === 'loaded').map((f) => f.family)"
    loaded = " ".join(visit("book/01_stream.html").evaluate(fonts))
    for family in "Source Serif 4", "Source Sans 3", "Source Code Pro", "MJXTEX-I":
        assert family in loaded
    for name in "source-serif-4", "source-sans-3", "source-code-pro", "mathjax":
        assert "License" in (SITE / "_static" / "licences" / f"{name}.txt").read_text()


def test_the_chosen_theme_overrides_the_systems_and_is_remembered(visit):
    page = visit(CHAPTER, theme="dark")
    assert style(page.locator("body"), "backgroundColor") == "rgb(22, 24, 28)"
    assert style(page.locator("figure"), "colorScheme") == "dark"
    page.get_by_role("button", name="Dark theme", pressed=True).click()
    page.reload()
    assert style(page.locator("body"), "backgroundColor") == "rgb(255, 255, 255)"
    assert style(page.locator("figure"), "colorScheme") == "light"


@pytest.mark.parametrize("name", BOOK)
def test_figures_and_equations_count_up_within_a_chapter_and_links_agree(visit, name):
    page = visit(f"{name}.html")
    chapter = "".join(page.locator("h1 .section-number").all_text_contents()).strip()
    figures = page.locator("figcaption .caption-number").all_text_contents()
    assert len(figures) == page.locator(".olk-explore").count()
    if chapter:
        equations = page.locator(".eqno").all_text_contents()
        assert figures == [f"Figure {chapter}.{i + 1} " for i in range(len(figures))]
        assert equations == [f"({chapter}.{i + 1})" for i in range(len(equations))]
    else:
        assert all(re.fullmatch(r"Figure \d+ ", figure) for figure in figures)
    for link in page.locator("a.reference:is([href^='#fig-'], [href^='#equation-'])").all():
        number = page.locator(link.get_attribute("href")).locator(".caption-number, .eqno")
        expect(number).to_have_text(link.text_content())


def test_a_figure_fills_the_column_with_no_box_around_it(visit):
    page = visit(CHAPTER, theme="dark")
    figure = page.locator(".olk-explore").first
    assert figure.bounding_box()["width"] == page.locator("article").bounding_box()["width"]
    assert set(page.evaluate(LOOKS_OF_WRAPPERS)) == {"visible rgba(0, 0, 0, 0)"}


def test_a_wide_formula_scrolls_by_keyboard_and_keeps_clear_of_its_number(visit):
    page = visit("book/02_pam.html", NARROW_PHONE)
    equation = page.locator("div.math:has(.eqno):has([tabindex='0']):visible").first
    formula = equation.locator(".olk-scroll")
    box = formula.bounding_box()
    number = equation.locator(".eqno").bounding_box()
    assert box["x"] + box["width"] <= number["x"] + 0.5
    assert number["x"] + number["width"] <= NARROW_PHONE["width"]
    assert "gradient" in style(formula, "backgroundImage")
    formula.press("ArrowRight")
    expect(formula).not_to_have_js_property("scrollLeft", 0)


def test_formulas_and_folds_need_no_javascript(browser):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(f"{SITE.as_uri()}/{CHAPTER}")
        page.locator(".solution > summary").first.click()
        expect(page.locator(".solution mjx-math").first).to_be_visible()


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_click_anywhere_on_a_solutions_title_unfolds_it(visit, viewport):
    page = visit(CHAPTER, viewport)
    solution = page.locator(".solution").first
    title = solution.locator("> summary")
    text = solution.locator("p").first
    for share in 0.1, 0.5, 0.9:
        expect(text).to_be_hidden()
        title.click(position={"x": share * title.bounding_box()["width"], "y": 10})
        expect(text).to_be_visible()
        title.press("Enter")
    assert "#" not in page.url


def test_stacked_rows_carry_their_headings_and_unstack_when_there_is_room(visit):
    page = visit(CHAPTER, PHONE)
    table = page.locator("#verdict table")
    headings = table.locator("th").all_text_contents()
    labels = table.locator("tbody tr").last.locator(".olk-heading:visible")
    expect(labels).to_have_text(headings)
    page.set_viewport_size(DESKTOP)
    expect(labels).to_have_count(0)
    expect(table.locator("thead")).to_be_visible()


def test_the_contents_drawer_closes_on_the_chosen_section(visit):
    page = visit(CHAPTER, PHONE)
    contents = page.get_by_role("navigation", name="Contents")
    page.get_by_role("button", name="Contents").click()
    contents.get_by_role("link", name="Verdict").click()
    expect(contents).to_be_hidden()
    expect(page.locator("#verdict h2")).to_be_in_viewport()
    bar = page.locator("header.olk-bar").bounding_box()
    assert page.locator("#verdict h2").bounding_box()["y"] >= bar["height"]
    expect(page.locator("#olk-contents [aria-current]")).to_have_text("Verdict")


def test_search_leads_from_the_sidebar_to_the_theorem(visit):
    page = visit(CHAPTER)
    page.get_by_role("searchbox").fill("comparison inequalities")
    page.keyboard.press("Enter")
    page.locator("ul.search").get_by_role("link", name=re.compile(r"Theorem 7\.\d")).first.click()
    expect(page.locator(".theorem:target")).to_contain_text("Comparison inequality")


def test_search_gives_a_term_with_its_meaning(visit):
    result = visit("search.html?q=epigraph").locator("ul.search li").first
    expect(result.get_by_role("link")).to_have_attribute("href", "book/glossary.html#term-epigraph")
    expect(result.locator("p.context")).to_contain_text("on or above a function")


@pytest.mark.parametrize("words", ["comparison inequality", "the", "partial_fit", "θ", "import"])
def test_search_excerpts_are_prose(visit, words):
    page = visit(f"search.html?q={words}")
    excerpts = page.locator("ul.search p.context").all_text_contents()
    assert excerpts
    debris = re.compile(r'\\[a-z]{2,}|\$\$|import numpy|\.pdf|\{"|Show the source|Edit the code')
    assert list(filter(debris.search, excerpts)) == []


def test_search_says_when_it_finds_nothing(visit):
    page = visit("search.html?q=kernel")
    page.locator("#search-words").fill("(zzzz[")
    expect(page.get_by_role("status")).to_have_text("No results.")
    expect(page.locator("ul.search li")).to_have_count(0)
