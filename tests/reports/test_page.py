"""The web page, in Chromium, against a real server that has keys."""

import pytest
from playwright.sync_api import expect, sync_playwright

from stats_engine import compare
from tests.servers import PATIENCE_SECONDS, embedded, eventually, find_tool

SECRET = "a-secret-for-the-page"
DROP = """text => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "<i>dropped.csv"));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


@pytest.fixture(scope="module")
def browser():
    path = find_tool("chromium")
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"]).new_context()


@pytest.fixture(scope="module")
def site(browser):
    with embedded(api_keys=f"ada:{SECRET}") as site:
        yield site


@pytest.fixture
def visitor(browser, site):
    """A new tab. It must end with no script error, no breach of policy and no foreign request."""
    faults, own = [], (site.url, "data:", "blob:")
    page = browser.new_page()
    page.set_default_timeout(PATIENCE_SECONDS * 1000)
    page.on("pageerror", faults.append)
    page.on("console", lambda message: "Policy" in message.text and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    yield page
    page.close()
    assert not faults


@pytest.fixture
def page(visitor, site):
    visitor.goto(site.url)
    visitor.get_by_label("API key").fill(SECRET)
    visitor.keyboard.press("Enter")
    expect(visitor.locator("#job-form")).to_be_visible()
    return visitor


def test_a_wrong_key_is_refused(visitor, site):
    assert "default-src 'none'" in visitor.goto(site.url).headers["content-security-policy"]
    visitor.get_by_label("API key").fill("wrong")
    visitor.keyboard.press("Enter")
    expect(visitor.get_by_role("alert")).to_have_text("The server refused that key.")
    expect(visitor.locator("#job-form")).to_be_hidden()


def test_upload_mend_an_error_read_the_verdict_and_download(page, examples):
    expected = compare(examples / "errors.csv", better="lower")
    page.set_input_files("#file", examples / "errors.csv")
    page.get_by_role("button", name="Run").press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("'better'")
    direction = page.get_by_label("Better scores are")
    expect(direction).to_have_attribute("aria-invalid", "true")
    direction.select_option("lower")
    page.get_by_role("button", name="Run").press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text(
        f"Selected {expected.verdict.selected}"
    )
    expect(page.locator("#outcome")).to_be_focused()
    page.locator("article img").first.evaluate("image => image.decode()")
    with page.expect_download() as download:
        page.get_by_role("button", name="models.csv").click()
    assert download.value.path().read_text() == expected.to_csv("models")


def test_a_dropped_data_set_offers_its_columns_as_text_and_survives_a_reload(page, examples):
    text = (examples / "curve.csv").read_text().replace("response", "<b>x</b>")
    page.get_by_role("radio", name="Fit").check()
    page.evaluate(DROP, text)
    page.get_by_label("Target").select_option("<b>x</b>")
    page.get_by_label("Family").select_option("linear")
    page.get_by_role("button", name="Run").click()
    expect(page.locator("article")).to_contain_text("We predicted '<b>x</b>' from 'dose'")
    page.reload()
    expect(page.get_by_role("heading", level=1)).to_have_text("Selected dose")
    expect(page.get_by_role("link", name="<i>dropped.csv")).to_be_visible()
    assert page.locator("b, i").count() == 0


def test_a_gate_takes_a_file_for_each_model(page, tmp_path):
    page.get_by_role("radio", name="Gate").check()
    page.get_by_text("More options").click()
    for field, level in (("#file", 0.9), ("#option-file", 0.6)):
        rows = "".join(f"{fold},{level + fold / 1000}\n" for fold in range(1, 11))
        (path := tmp_path / f"{level}.csv").write_text(f"fold,accuracy\n{rows}")
        page.set_input_files(field, path)
    page.get_by_label("Folds").fill("10")
    page.get_by_label("Margin").fill("0.01")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Gate fail")


def test_a_long_job_shows_progress_and_can_be_cancelled_and_erased(page, site, examples):
    page.set_input_files("#file", examples / "churn.csv")
    page.get_by_role("radio", name="Fit").check()
    page.get_by_label("Target").select_option("churned")
    page.get_by_label("Family").select_option("polynomial")
    page.get_by_text("More options").click()
    page.get_by_label("Resamples").fill("2000")
    page.get_by_role("button", name="Run").click()
    page.locator("progress[value]").wait_for()
    job = f"/v1/jobs/{page.url.partition('#')[2]}"
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("alert")).to_have_text("The job was cancelled.")
    assert site.client.get(job).json()["status"] == "cancelled"
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Erase churn.csv").click()
    eventually(lambda: site.client.get(job).status_code == 404)


def test_the_api_reference_works_offline(visitor, site):
    visitor.goto(f"{site.url}/docs")
    visitor.get_by_text("/healthz").first.click()
    visitor.get_by_role("button", name="Try it out").click()
    with visitor.expect_response("**/healthz") as answer:
        visitor.get_by_role("button", name="Execute").click()
    assert answer.value.ok


def test_only_the_listed_files_are_served(site):
    assert site.client.get("/static/routes.py").status_code == 404
