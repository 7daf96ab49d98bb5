from django.urls import reverse
from playwright.sync_api import expect

from annotator.jobs.models import Job
from annotator.learning.queries import loop_of
from tests.browser.axe import serious_faults
from tests.servers import PATIENCE, wait_until
from tests.site.learning.corpora import add_gold, add_spoiled_gold

TRAINING = PATIENCE * 1000  # milliseconds


def test_an_admin_retrains_reads_compares_and_tries_the_tagger(server, open_page, project, dalia):
    page = open_page(server, dalia)
    page.goto(reverse("models", args=["news"]))
    page.get_by_role("button", name="Retrain now").click()
    expect(page.get_by_text("no gold train documents")).to_be_visible(timeout=TRAINING)

    add_gold(project)
    page.get_by_role("button", name="Retrain now").click()
    expect(page.get_by_role("heading", name="Model 1 is live")).to_be_visible(timeout=TRAINING)
    wait_until(lambda: loop_of(project).curve)
    page.goto(reverse("project", args=["news"]))
    expect(page.locator(".curve circle")).to_have_count(5)

    add_spoiled_gold(project)
    page.get_by_role("link", name="Models").click()
    page.get_by_role("button", name="Retrain now").click()
    expect(page.get_by_text("Held back: it was shown to be worse")).to_be_visible(timeout=TRAINING)
    assert serious_faults(page) == []

    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_role("heading", name="Model 2 against model 1")).to_be_visible()
    assert serious_faults(page) == []

    page.get_by_role("link", name="Model 1").click()
    expect(page.locator(".mistake").first).to_be_visible()
    assert serious_faults(page) == []

    page.get_by_role("link", name="Playground").click()
    page.get_by_label("Text").fill("وصل الوفد إلى القاهرة")
    page.get_by_role("button", name="Tag the text").click()
    expect(page.locator(".corpus [data-class]").first).to_contain_text("القاهرة", timeout=TRAINING)
    assert serious_faults(page) == []


def test_the_log_of_a_training_grows_while_the_page_is_open(site, open_page, project, dalia):
    page = open_page(site.serve("--no-worker", "--web-processes", 1), dalia)
    page.goto(reverse("models", args=["news"]))
    page.get_by_role("button", name="Retrain now").click()
    page.get_by_text("Log", exact=True).click()
    Job.objects.update(log="Training with fast-crf.")
    expect(page.get_by_text("Training with fast-crf.")).to_be_visible()
