import re

from playwright.sync_api import expect

from tests.browser.axe import serious_faults

PASSWORD = "nine quiet lanterns"


def create_account(page, username, button):
    assert serious_faults(page) == []
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    page.get_by_role("button", name=button).click()


def add_person(page, username, role):
    form = page.get_by_role("form", name="Add a new person")
    form.get_by_label("Username").fill(username)
    form.get_by_label("Password").fill(PASSWORD)
    form.get_by_label("Annotator").uncheck()
    form.get_by_label(role).check()
    form.get_by_role("button", name="Add person").click()
    expect(page.get_by_text(f"{username} is a member.")).to_be_visible()


def test_from_an_empty_site_to_a_team_with_its_own_class(empty_site, open_page):
    server = empty_site.serve("--no-worker", "--web-processes", 1)
    admin = open_page(server)
    admin.goto(re.search(r"http\S+/first-admin/\S+", server.output)[0])
    create_account(admin, "hala", "Create my account")

    admin.get_by_label("Name", exact=True).fill("أخبار الخليج")
    admin.get_by_label("Short name").fill("gulf")
    admin.get_by_role("button", name="Create project").click()
    expect(admin.get_by_text("needs 2 more annotators")).to_be_visible()
    assert serious_faults(admin) == []

    admin.get_by_role("link", name="Add people").click()
    add_person(admin, "amal", "Annotator")
    add_person(admin, "chadi", "Adjudicator")
    admin.get_by_role("button", name="Make a link").click()
    newcomer = open_page(server)
    newcomer.goto(admin.get_by_label("Send this link").input_value())
    create_account(newcomer, "بدر", "Create my account and join")
    expect(newcomer.get_by_text("The project has no documents yet.")).to_be_visible()
    expect(newcomer.get_by_role("link", name="Members")).to_have_count(0)
    newcomer.get_by_role("link", name="Read them before you start").click()
    newcomer.get_by_role("button", name="I have read them").click()

    admin.get_by_role("link", name="Tagset").click()
    admin.get_by_role("link", name="Edit GPE").click()
    admin.get_by_label("Code").fill("STATE")
    admin.get_by_label("Key").select_option("KeyP")
    admin.get_by_role("button", name="Save class").click()
    expect(admin.get_by_text("The key P already belongs to PER.")).to_be_visible()
    assert serious_faults(admin) == []
    admin.get_by_label("Key").select_option("KeyS")
    admin.get_by_label("Colour").fill("#aa0000")
    admin.get_by_role("button", name="Save class").click()
    chip = admin.locator(".chip", has_text="STATE")
    expect(chip).to_have_css("border-inline-start-color", "rgb(170, 0, 0)")

    admin.get_by_role("link", name="Edit WEA").click()
    admin.once("dialog", lambda question: question.dismiss())
    admin.get_by_role("button", name="Remove class").click()
    newcomer.reload()
    newcomer.get_by_role("link", name="See what changed").click()
    expect(newcomer.locator("ins")).to_have_text("STATE")
    expect(newcomer.get_by_text("WEA was removed")).to_have_count(0)
    assert serious_faults(newcomer) == []
