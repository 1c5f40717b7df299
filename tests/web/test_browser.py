import csv
from pathlib import Path

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow
expect.set_options(timeout=60_000)
COMPILING = 240_000  # milliseconds, for the first game of its kind
SAMPLES = Path(__file__).parents[1] / "samples"
KEYS = {"U": "ArrowUp", "D": "ArrowDown", "L": "ArrowLeft", "R": "ArrowRight", "I": "Space"}
ONE_SOUP = "ULIRUI" + "LIRUI" * 2 + "DLDIURU" + "." * 12 + "IDRDI"


def press(page, letters, first=0):
    expect(page.locator(".board")).to_have_attribute("data-step", str(first), timeout=COMPILING)
    for letter in letters:
        page.keyboard.press(KEYS.get(letter, letter))


def start(page, address, **choices):
    page.goto(address)
    for label, value in choices.items():
        page.get_by_label(label.replace("_", " "), exact=True).select_option(value)
    page.get_by_role("button", name="Start").click()


def test_a_soup_cooked_by_keyboard_is_saved_replayed_and_fitted(serve, new_page, cli, tmp_path):
    page, games = new_page(), tmp_path / "games"
    address = serve().url + "?participant=<b>ada</b>"
    start(page, address, Cook_with="idle", Its_mind="inverse-planning", You_are="0", Pace="turns")
    press(page, ONE_SOUP[:20])
    expect(page.locator(".board")).to_have_attribute("data-step", "20")
    expect(page.locator(".cook-card.cook-0 .bar").first).to_contain_text("take soup")
    page.keyboard.press("h")
    expect(page.locator(".cards")).to_be_hidden()
    page.reload()
    press(page, ONE_SOUP[20:], 20)
    expect(page.locator(".score")).to_have_text("20")
    page.get_by_role("button", name="End the game").click()
    page.get_by_role("link", name="Review it").click()
    expect(page.locator(".cook-0 h3")).to_have_text("<b>ada</b>")

    [ending] = cli("replay", games, "--json").lines
    assert (ending["score"], ending["steps"]) == (20, len(ONE_SOUP))
    options = "--mind", "inverse-planning", "--effort", 0.01, "--json"
    assert cli("fit", games, "--out", tmp_path / "mind", *options).lines[0]["games"] == 1


def test_the_planner_explains_itself_in_real_time(serve, new_page):
    page = new_page()
    start(page, serve().url)
    press(page, "R")
    expect(page.locator(".why")).to_contain_text("You ")
    expect(page.locator(".left")).not_to_have_text("67 s left")
    page.keyboard.press("Escape")
    expect(page.locator(".notice")).to_contain_text("Paused")


def test_two_tabs_play_each_other_in_an_uploaded_kitchen(serve, new_page):
    page = new_page()
    page.goto(serve().url)
    page.get_by_label("Upload a kitchen").set_input_files(SAMPLES / "kitchen_1.toml")
    expect(page.locator(".tile").first).to_contain_text("kitchen 1")
    page.get_by_label("Cook with").select_option("")
    page.get_by_label("Pace").select_option("turns")
    page.get_by_role("button", name="Start").click()
    other = new_page()
    other.goto(page.get_by_role("link", name="Open her seat").get_attribute("href"))
    for tab in page, other:
        expect(tab.locator(".notice")).to_have_text("Move to start.")
    press(other, "U")
    press(page, "L")
    expect(other.locator(".board")).to_have_attribute("data-step", "1")


def test_the_walker_is_told_about_the_door(serve, new_page):
    page = new_page()
    start(page, serve().url + "#walk")
    press(page, "RR")
    expect(page.locator(".told")).to_contain_text("The door at (0, 1) is closed.")
    page.get_by_role("button", name="End the walk").click()
    expect(page.locator(".caption")).to_contain_text("It said")
    expect(page.locator(".bars")).to_contain_text("stay quiet")


def test_review_puts_two_minds_side_by_side(serve, new_page):
    page = new_page()
    page.goto(serve().url + "#review")
    page.get_by_label("Mind", exact=True).select_option("none")
    page.get_by_label("Beside it").select_option("tracker")
    page.get_by_label("Open a file").set_input_files(SAMPLES / "games_1.jsonl")
    expect(page.locator(".stage h2")).to_have_text(["none", "tracker"])
    page.get_by_label("Step", exact=True).fill("17")
    expect(page.locator(".score")).to_have_text(["7", "7"])


def test_a_study_with_a_reload_ends_up_in_the_export(serve, new_page, cli, tmp_path):
    page, games = new_page(), tmp_path / "games"
    page.goto(serve(study=SAMPLES / "study_1.toml").url + "?PROLIFIC_PID==p1")

    def click(heading, button):
        expect(page.get_by_role("heading")).to_have_text(heading)
        page.get_by_role("button", name=button).click()

    expect(page.locator(".sheet")).to_contain_text("<b>No names.</b>")
    click("Consent", "I agree")
    click("Instructions", "Continue")
    click("Practice", "Start")
    press(page, "..")
    click("Round 1 of 2", "Start")
    press(page, "ULI")
    expect(page.locator(".board")).to_have_attribute("data-step", "3")
    expect(page.locator(".cards")).to_be_hidden()
    page.reload()
    press(page, "RUI", 3)
    click("Round 1 of 2: a few questions", "Continue")
    expect(page.get_by_role("alert")).to_contain_text("every question")
    page.get_by_label("2", exact=True).check()
    click("Round 1 of 2: a few questions", "Continue")
    click("Round 2 of 2", "Start")
    press(page, "....")
    page.get_by_label("5", exact=True).check()
    click("Round 2 of 2: a few questions", "Continue")
    expect(page.locator(".code")).to_have_text("C0FFEE")

    assert cli("export", games, "--out", tmp_path / "results.csv").code == 0
    rows = csv.DictReader((tmp_path / "results.csv").read_text().splitlines())
    columns = "participant", "condition", "steps", "score", "fluency", "completed"
    assert [[row[column] for column in columns] for row in rows] == [
        ["'=p1", "still-helper", "6", "0.0", "2", "true"],
        ["'=p1", "busy-helper", "4", "0.0", "5", "true"],
    ]
    outcome = cli("evaluate", games, "--minds", "none", "--by", "condition", "--json")
    assert "still-helper" in str(outcome.lines)
