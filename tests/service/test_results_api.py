"""Reports, tables, plots and predictions of a stored result, in both modes."""

import pytest

import stats_engine
from stats_engine import reports
from tests.service.samples import compare, curve, post

MEDIA_TYPES = {
    "html": "text/html",
    "md": "text/markdown",
    "csv": "text/csv",
    "svg": "image/svg+xml",
}


@pytest.fixture(scope="module")
def fit(site):
    return post(site.client, "fit", curve(), target="y", max_complexity=5, wait=60).json()


def test_each_link_gives_its_document(client, fit):
    documents = {name: link for name, link in fit["links"].items() if "." in name}
    assert {name.rpartition(".")[2] for name in documents} == MEDIA_TYPES.keys()
    for name, link in documents.items():
        reply = client.get(link).raise_for_status()
        assert reply.headers["Content-Type"].startswith(MEDIA_TYPES[name.rpartition(".")[2]])
        assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
        assert reply.headers["X-Content-Type-Options"] == "nosniff"
    result = stats_engine.fit(curve(), target="y", max_complexity=5)
    assert client.get(documents["report.md"]).text == reports.render(result, "markdown")
    assert client.get(documents["tables/errors.csv"]).text == reports.table_csv(result, "errors")


@pytest.mark.parametrize(
    ("name", "hint"),
    [("tables/model.csv", "'models'"), ("plots/gap.svg", "'gaps'"), ("report.xml", "gate")],
)
def test_a_document_that_the_result_lacks_is_not_found(client, fit, name, hint):
    reply = client.get(f"{fit['links']['self']}/{name}")
    assert reply.status_code == 404
    assert hint in reply.json()["detail"]


def test_predictions_follow_the_curve_from_any_form_of_body(client, fit):
    table = b"x\n-1\n1\n9\n"
    for body in (
        {"content": table},
        {"files": {"file": table}},
        {"json": {"data": {"x": [-1, 1, 9]}}},
    ):
        answer = client.post(fit["links"]["predict"], **body).json()
        assert answer["predictions"][:2] == pytest.approx([1, -1], abs=0.2)
        assert answer["outside_range"] == [False, False, True]


def test_predict_names_what_is_wrong(client, fit):
    reply = client.post(fit["links"]["predict"], content=b"z\n1\n")
    assert reply.status_code == 422
    assert "'x'" in reply.json()["detail"]
    reply = client.post(f"{compare(client).headers['Location']}/predict", content=b"x\n1\n")
    assert reply.status_code == 422


def test_a_tables_columns_are_listed(client):
    assert client.post("/v1/columns", files={"file": b"dose,arm\n1.5,a\n2.5,b\n"}).json() == {
        "rows": 2,
        "columns": [{"name": "dose", "kind": "number"}, {"name": "arm", "kind": "text"}],
    }
