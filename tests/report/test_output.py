import base64
import json
import subprocess
import sys
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from napari_slidebank import SlideBankError
from napari_slidebank.cli import app
from napari_slidebank.core.progress import Monitor
from napari_slidebank.report import Checklist, Report, fill_field, latest_report, save_report, write_report

MARKUP = '</td><script>x</script> <img src="a.png"> ![a](b.png) | `c` *d* _e_ ~~f~~ &amp; \\ www.example.org'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def values(self, *names):
        return [attributes[name] for _, attributes in self.tags for name in names if name in attributes]


def saved(bank, report, name):
    save_report(bank.view, report, bank.path.with_name(name))
    text = bank.path.with_name(name).read_text(encoding="utf-8")
    return Page(MarkdownIt().enable(["table", "strikethrough"]).render(text) if name.endswith(".md") else text)


def run(*words):
    return CliRunner().invoke(app, ["report", *map(str, words)], catch_exceptions=False).stdout


def test_the_page_holds_its_pictures_and_each_link_leads_somewhere(reported):
    bank, report = reported
    page = saved(bank, report, "report.html")
    addresses, ids = page.values("src", "href"), page.values("id")
    assert len(ids) == len(set(ids))
    assert {address[1:] for address in addresses if not address.startswith("data:image/jpeg;base64,")} <= set(ids)
    pictures = {base64.b64decode(source.partition(",")[2]) for source in page.values("src")}
    for field in report.fields:
        assert all(bank.store.image(i.id) in pictures for i in field.evidence + field.places if i.level == "patch")


def test_the_trail_and_the_provenance_are_folded_away_in_the_page_alone(reported):
    bank, report = reported
    page, markdown = saved(bank, report, "report.html"), saved(bank, report, "report.md").text
    front, _, folded = page.text.partition("Evidence and audit trail")
    assert ("details", {}) in page.tags
    values = [field.value.removesuffix(" on this section") for field in report.fields if field.supported]
    for part in [*values, report.description, "not diagnosis"]:
        assert part in front and part in markdown
    queries = [found.query for one in report.trail for found in one.retrievals]
    for part in [*queries, report.stopped, report.provenance["fingerprint"]]:
        assert part in folded and part not in front + markdown
    assert all(part in folded for part in (*(field.reason for field in report.fields), *report.provenance.values()))


@pytest.mark.parametrize("name", ["report.html", "report.md"])
def test_text_stays_text(sample_bank, model_server, name):
    def page_with(text):
        fields = {"site": {"label": f"Site {text}", "kind": "admin_required"}, "note": {"needs": text}}
        checklist = Checklist(title=text, fields=fields, template="# {site}\n1. {site}\n- {note}", missing=text)
        fill_field(sample_bank, "site", f"{text}\n\n# {{note}}")
        report = write_report(sample_bank, checklist, Monitor(), clusters=0, llm=text, llm_url=model_server.url)
        written = {
            "draft": text,
            "context": text,
            "notices": [text],
            "prose": [{"text": text, "cites": {"site": text}}],
            "dropped": [{"text": text, "reason": text}],
            "statements": [{"source": "draft", "text": text, "verdict": "unverifiable", "reason": text}],
            "conflicts": [{"kept_source": "user", "kept": text, "overruled_source": "draft", "overruled": text}],
            "representatives": [{"level": "patch", "id": "gone", "box": [0, 0, 9, 9], "description": text}],
        }
        return saved(sample_bank, Report.model_validate(report.model_dump() | written), name)

    plain, marked_up = page_with("word"), page_with(MARKUP)
    assert marked_up.tags == plain.tags
    assert marked_up.text.count(MARKUP) >= (15 if name.endswith("html") else 7)
    assert "# {note}" in marked_up.text
    assert not {"ol", "script"} & {tag for tag, _ in marked_up.tags}


def test_the_command_prints_what_it_saves(sample_bank, tmp_path):
    (tmp_path / "case.txt").write_bytes("\N{BYTE ORDER MARK}Specimen: Punch\r\nSite: Arm\r\n".encode())
    options = ["--rounds", 1, "--top-k", 1, "--context-file", tmp_path / "case.txt", "--enter", "Margins=1=1"]
    printed = json.loads(run(sample_bank.path, *options, "--out", tmp_path / "report.JSON", "--json"))
    assert printed == json.loads((tmp_path / "report.JSON").read_text())
    assert Report.model_validate(printed) == latest_report(sample_bank)
    assert printed["rounds"] == 1
    fields = {field["name"]: field for field in printed["fields"]}
    assert [fields[name]["value"] for name in ("specimen", "site", "margin_status")] == ["Punch", "Arm", "1=1"]
    assert all({"name", "kind", "status", "value", "evidence"} <= set(field) for field in fields.values())
    assert fields["tissue_area"]["evidence"][0]["level"] == "global"
    shown = run(sample_bank.path, "--last", "--enter", "site=[red]Leg\x1b[2J")
    assert "Site: [red]Leg [2J (yours)" in shown


@pytest.mark.slow
def test_the_last_report_is_saved_without_torch(reported, tmp_path):
    code = (
        "import sys; from napari_slidebank.cli import app; app(standalone_mode=False); sys.exit('torch' in sys.modules)"
    )
    words = ["report", reported[0].path, "--last", "--out", tmp_path / "last.html"]
    subprocess.run([sys.executable, "-c", code, *words], check=True, capture_output=True)
    assert "Colorectal report" in (tmp_path / "last.html").read_text(encoding="utf-8")


def test_a_slip_in_a_signals_name_is_refused_before_any_work(sample_bank, tmp_path):
    (tmp_path / "mine.yaml").write_text("fields:\n  site:\n  dead:\n    signals: [necrosys]\n")
    before = sample_bank.path.read_bytes()
    with pytest.raises(SlideBankError, match="use 'necrosis'"):
        run(sample_bank.path, "--checklist", tmp_path / "mine.yaml", "--enter", "site=Arm")
    assert sample_bank.path.read_bytes() == before


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--out", "report.docx"], ".pdf, .html, .md or .json"),
        (["--last"], "no report yet"),
        (["--enter", "site"], "FIELD=VALUE"),
        (["--enter", "site=Arm", "--enter", "specimin=Punch"], "use 'specimen'"),
        (["--draft-file", "missing.txt"], "Cannot read"),
    ],
)
def test_bad_input_is_explained_before_any_work(sample_bank, words, message):
    before = sample_bank.path.read_bytes()
    with pytest.raises(SlideBankError, match=message):
        run(sample_bank.path, *words)
    assert sample_bank.path.read_bytes() == before
